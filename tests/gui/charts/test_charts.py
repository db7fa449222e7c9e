"""The chart system, apart from any page."""

import itertools

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage, QPainter

from faceviz.figures.charts.chart import Area, Axis, Boxes, Chart, Dots, Image, Line, Note
from faceviz.figures.theme import THEMES
from faceviz.gui.charts.axis import ThemedAxis
from faceviz.gui.charts.view import ChartView
from tests.gui.conftest import pixels_of

UNIT = Axis(0, 1)


@pytest.fixture
def view(qtbot):
    qtbot.addWidget(made := ChartView("A chart"))
    made.resize(500, 300)
    made.show()
    return made


def colour_at(view, x, y):
    point = view.to_widget(x, y)
    return QColor(*pixels_of(view)[int(point.y()), int(point.x())].tolist())


@pytest.mark.parametrize(
    "axis",
    [Axis(-123456, 654321), Axis(0.0001, 0.0009), Axis(0, 19, ticks=[(n, f"{10 * n - 90}° yaw") for n in range(20)])],
)
def test_tick_labels_never_overlap_or_leave_the_chart(view, axis):
    view.show_chart(Chart("", axis, axis, ()))
    for theme, size in itertools.product(("light", "projector"), ((220, 110), (400, 250), (1200, 700))):
        view.set_theme(THEMES[theme])
        view.resize(*size)
        axes, scratch = view.graphics.scene().items(), QImage(*size, QImage.Format.Format_RGB32)
        axes = [item for item in axes if isinstance(item, ThemedAxis)]
        assert len(axes) == 2
        for item in axes:
            with QPainter(scratch) as painter:
                boxes = [item.mapRectToScene(box) for box, _, _ in item.generateDrawSpecs(painter)[2]]
            assert len(boxes) >= (2 if size[0] > 220 else 1)
            assert not any(one.intersects(other) for one, other in itertools.combinations(boxes, 2))
            assert all(view.graphics.sceneRect().adjusted(-1, -1, 1, 1).contains(box) for box in boxes)


def test_every_kind_of_layer_is_drawn_in_its_place_and_follows_the_theme(view):
    layers = {
        (0.1, 0.2, "gm"): Boxes(0.05, 0.15, 0, 0.4, "gm"),
        (0.3, 0.8, "am"): Dots([(0.3, 0.8)], "am", radius=6),
        (0.5, 0.3, "wiam"): Line((0.5, 0.5), (0.1, 0.5), "wiam", width=6),
        (0.7, 0.7, "genuine"): Area((0.6, 0.8), 0.6, 0.9, "genuine", opacity=1),
        (0.9, 0.2, "#123456"): Image(np.full((2, 2, 3), (0x12, 0x34, 0x56), np.uint8), (0.85, 0.1, 0.95, 0.3)),
    }
    view.show_chart(Chart("A title", UNIT, UNIT, tuple(layers.values())))
    for theme in THEMES.values():
        view.set_theme(theme)
        for x, y, name in (*layers, (0.3, 0.3, "card")):
            assert colour_at(view, x, y) == QColor(theme.colour(name)), name
    view.show_chart(Chart("", UNIT, UNIT, tuple(layers.values())[1:2]))
    assert [colour_at(view, x, y) == QColor(theme.card) for x, y, _ in layers] == [True, False, True, True, True]


@pytest.mark.parametrize(
    "chart_with",
    [
        lambda words: Chart(words, UNIT, UNIT, ()),
        lambda words: Chart("", Axis(0, 1, words), UNIT, ()),
        lambda words: Chart("", Axis(0, 1, ticks=((0.5, words),)), UNIT, ()),
        lambda words: Chart("", UNIT, UNIT, (Note((0.5, 0.5), words),)),
        lambda words: Chart("", UNIT, UNIT, (Line((), (), label=words),)),
        lambda words: Chart("", UNIT, UNIT, (), banner=words),
    ],
    ids=["title", "axis", "tick", "note", "legend", "banner"],
)
def test_text_stays_plain(view, chart_with):
    """As markup, the two would look alike."""
    pictures = []
    for words in ("a", "<span>a</span>"):
        view.show_chart(chart_with(words))
        pictures.append(pixels_of(view))
    assert (pictures[0] != pictures[1]).any()


def test_an_axis_title_stays_centred_when_its_words_or_size_change(view):
    for theme, title in (("light", "score"), ("projector", "score"), ("projector", "a much longer title")):
        view.set_theme(THEMES[theme])
        view.show_chart(Chart("", Axis(0, 1, title, ()), Axis(0, 1, ticks=()), ()))
        (axis,) = [item for item in view.graphics.scene().items() if getattr(item, "orientation", "") == "bottom"]
        assert axis.label.sceneBoundingRect().center().x() == pytest.approx(view.to_widget(0.5, 0).x(), abs=2)
