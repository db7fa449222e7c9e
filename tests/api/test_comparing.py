import io
import pickle
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from scipy.special import expit

import faceviz


def test_the_densities_give_the_maps_and_the_score(heads):
    result = faceviz.compare(heads.front, heads.turned)
    assert result.log_client.shape == result.log_world_gallery.shape == result.log_world_probe.shape == (25, 21)
    assert result.gallery.crop.shape == result.probe.crop.shape == (115, 98)
    assert result.posterior == pytest.approx(expit(result.log_client - result.log_world_gallery), abs=1e-5)
    assert result.delta == pytest.approx(np.exp(np.minimum(result.log_world_gallery - result.log_world_probe, 0)))
    wiam = np.log(np.average(result.posterior, weights=result.delta))
    assert result.scores["wiam"].score == pytest.approx(wiam, abs=1e-5)


def test_the_figure_is_the_export_whatever_the_caller_did_to_the_arrays(heads, faceviz_command, tmp_path):
    result, drawn = faceviz.compare(heads.front, heads.turned), io.BytesIO()
    result.log_client[:], result.probe.crop[:] = 0, 0
    assert isinstance(result.figure(), Figure)
    result.figure().savefig(drawn, format="png", dpi=200)
    assert faceviz_command("compare", heads.front, heads.turned, "--figure", tmp_path / "a.png").status == 0
    assert np.array_equal(Image.open(drawn), Image.open(tmp_path / "a.png"))


def test_a_pillow_image_scores_as_its_file(heads):
    expected = faceviz.compare(heads.front, heads.turned).scores
    with Image.open(heads.front) as front, Image.open(heads.turned) as turned:
        assert faceviz.compare(front, turned).scores == expected
        sideways = turned.transpose(Image.Transpose.ROTATE_90)
        sideways.getexif()[0x0112] = 6
        assert faceviz.compare(front, sideways).scores == expected
        assert faceviz.compare(front.convert("P"), turned, also_gallery=front).verdict
    with Image.open(heads.front) as closed:
        pass
    with pytest.raises(faceviz.InputError, match=r"the probe image: .*closed"):
        faceviz.compare(heads.front, closed)


def test_a_model_is_an_object_a_name_or_a_path(heads, tmp_path):
    model = faceviz.load_model("rendered")
    choices = (model, "rendered", model.save(tmp_path / "copy.npz"))
    first, *others = (faceviz.compare(heads.front, heads.turned, model=choice).scores for choice in choices)
    assert others == [first, first]
    with pytest.raises(faceviz.InputError, match="model: is a int"):
        faceviz.compare(heads.front, heads.turned, model=3)


def test_a_result_is_pickled_without_its_model(heads):
    result = faceviz.compare(heads.front, heads.turned)
    packed = pickle.dumps(result)
    assert len(packed) < 500_000
    back = pickle.loads(packed)
    assert (back.scores, back.probe) == (result.scores, result.probe)
    with pytest.raises(faceviz.InputError, match="Compare the photos again"):
        back.figure()


def test_importing_loads_nothing_heavy():
    code = "import sys, faceviz; assert not {'numpy', 'rich', 'matplotlib', 'faceviz.api'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
