"""The printed comparison keeps its digits, and its words apart."""

import pytest
from matplotlib.figure import Figure

import faceviz
from faceviz.figures.pair.comparison_figure import save_comparison_figure
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.pair.compare import compare_photos


@pytest.fixture
def words(monkeypatch):
    """Each saved figure's text, with its box."""
    found, save = [], Figure.savefig

    def measure(figure, *arguments, **options):
        figure.draw_without_rendering()
        texts = [*figure.texts]
        for axes in figure.axes:
            texts += [*axes.texts, *(axes.get_legend().texts if axes.get_legend() else ())]
            for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
                low, high = sorted(axis.get_view_interval())
                ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=False)
                texts += [axis.label, *(text for at, text in ticks if low <= at <= high)]
        found.extend((text.get_text(), text.get_window_extent()) for text in texts if text.get_text())
        assert [text for text, box in found if not all(figure.bbox.contains(*at) for at in (box.p0, box.p1))] == []
        save(figure, *arguments, **options)

    monkeypatch.setattr(Figure, "savefig", measure)
    return found


def assert_legible(words, *probes):
    everything = " ".join(text for text, _ in words).replace("−", "-")
    for scores in probes:
        gm, am, wiam = (scores[key].score for key in ("gm", "am", "wiam"))
        wanted = [f"AM - GM = {am - gm:+.3f}", f"WIAM - AM = {wiam - am:+.3f}"]
        wanted += [f"{method.score:.3f}" for method in scores.values()]
        assert [text for text in wanted if text not in everything] == []
    assert not [(a, b) for n, (a, one) in enumerate(words) for b, other in words[:n] if one.overlaps(other)]


def test_the_commands_figure(faceviz_command, heads, tmp_path, words):
    assert faceviz_command("compare", heads.front, heads.turned, "--figure", tmp_path / "f.pdf").status == 0
    assert_legible(words, faceviz.compare(heads.front, heads.turned).scores)
    assert {"What δ changes", "Averaging step", "Average impostor"} <= {text for text, _ in words}


def test_a_second_probe(heads, tmp_path, words):
    first, second = (compare_photos(read_photo(each), read_photo(heads.turned)) for each in (heads.front, heads.other))
    save_comparison_figure(tmp_path / "f.svg", first, against=second)
    assert_legible(words, first.scores, second.scores)
    assert [text for text, _ in words].count("What δ changes") == 2
