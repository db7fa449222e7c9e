"""A trial of another system's embeddings on the Joint Bayesian page."""

import shutil

import numpy as np
import pytest

from faceviz.engine.methods.embeddings import training
from faceviz.workflows.study.settings import Study


@pytest.mark.parametrize("name", ["faces/{0}/{1}.png", "{0}/{1}.png", "{1}.png"])
def test_rows_that_name_photos_show_them_and_no_equal_component_is_singled_out(
    user, heads, tmp_path, name, monkeypatch
):
    monkeypatch.setattr(training, "_SHRINKAGES", (1.0,))
    random, rows = np.random.default_rng(0), [(f"p{person}", shot) for person in range(20) for shot in range(3)]
    for person, shot in rows:
        (tmp_path / "faces" / person).mkdir(parents=True, exist_ok=True)
        shutil.copy(heads.front, tmp_path / "faces" / person / f"{shot + 3 * int(person[1:])}.png")
    names = [name.format(person, shot + 3 * int(person[1:])) for person, shot in rows]
    vectors = random.normal(size=(20, 64)).repeat(3, axis=0) + 1.3 * random.normal(size=(60, 64))
    np.savez(tmp_path / "rows.npz", X=vectors, labels=[person for person, _ in rows], names=names)
    user.window.show_page("study")
    user.window.study.open(Study(tmp_path / "rows.npz"))
    user.wait()
    user.window.study.evaluate()
    user.wait()
    user.do(user.page.results.trials.open)
    pair, panel = user.controller.pair, user.page.embeddings
    for subject, row in zip((pair.gallery, pair.probe), pair.embeddings.names, strict=True):
        assert subject.photo.name.replace("\\", "/").endswith(row.replace(" (", "/").rstrip(")"))
    assert user.page.photos.isVisible() and "equally strong" in panel.by_component.subtitle
    assert not panel.bars.isVisible() and len(panel.plane.chart.layers[1].places) > 10
    assert "the study's threshold" in [getattr(layer, "text", "") for layer in panel.waterfall.chart.layers]
