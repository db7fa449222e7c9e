"""What the page shows, checked in its pixels."""

import itertools

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractButton, QLabel, QScrollArea

import faceviz
from faceviz.figures.pair import patch_maps
from faceviz.figures.theme import THEMES


def rgb(colour):
    return np.array(QColor(colour).getRgb()[:3])


def test_the_window_has_the_apis_numbers(user, heads):
    assert user.scores() == {key: s.score for key, s in faceviz.compare(heads.front, heads.turned).scores.items()}


def test_every_cell_has_its_patchs_colour(user):
    user.show_details()
    user.page.display.opacity_slider.setValue(100)
    comparison = user.controller.comparison
    maps = (patch_maps.posterior_map, patch_maps.delta_map, patch_maps.change_map, patch_maps.averaging_map)
    for number, make in enumerate(maps):
        panel, patch_map = user.face_map(number), make(comparison)
        pixels = user.pixels(panel)
        centres = [user.patch_centre(panel, patch) for patch in range(63, 525)]  # The badge covers the first rows.
        expected = patch_map.colours[
            np.rint((len(patch_map.colours) - 1) * np.clip(patch_map.levels[63:], 0, 1)).astype(int)
        ]
        np.testing.assert_array_equal([pixels[int(point.y()), int(point.x())] for point in centres], expected)


def test_the_client_is_blue_and_the_world_is_red(user):
    posterior, panel = user.controller.comparison.evidence.posterior[63:], user.face_map(0)
    high, low = (
        user.colour_at(panel, user.patch_centre(panel, 63 + int(p))) for p in (posterior.argmax(), posterior.argmin())
    )
    assert high[2] > high[0] + 40
    assert low[0] > low[2] + 40


def test_the_smooth_view_is_each_pixels_mean_over_its_patches(user):
    comparison = user.controller.comparison
    patch_map = patch_maps.delta_map(comparison)
    rgba, box = patch_maps.overlay(patch_map, comparison.grid, comparison.used, 1.0, smooth=True)
    assert box == (0, 0, 96, 112)
    mean = comparison.evidence.delta.reshape(25, 21)[9:13, 7:11].mean()
    np.testing.assert_array_equal(rgba[50, 41, :3], patch_map.colours[round(255 * mean)])
    before = user.pixels(user.page.maps[1])
    user.do(user.page.commands.smooth)
    assert (user.pixels(user.page.maps[1]) != before).any()


def test_holding_h_shows_the_bare_face(user):
    panel = user.face_map(1)
    point = user.patch_centre(panel, 262)
    user.qtbot.keyPress(panel, Qt.Key.Key_H)
    assert np.ptp(user.colour_at(panel, point)) == 0
    user.qtbot.keyRelease(panel, Qt.Key.Key_H)
    assert np.ptp(user.colour_at(panel, point)) > 20


@pytest.mark.parametrize(("topic", "panel"), [("patch", "inspector"), ("scatter", "scatter")])
def test_hover_links_the_maps_the_scatter_and_the_inspector(user, topic, panel):
    user.do(user.page.commands.topics[topic])
    others = (*map(user.face_map, (1, 2, 3)), getattr(user.page, panel))
    before = [user.pixels(widget) for widget in others]
    user.hover(user.face_map(0), user.patch_centre(user.face_map(0), 300))
    assert user.page.compare.focus.patch == 300
    assert all((user.pixels(widget) != old).any() for widget, old in zip(others, before, strict=True))
    x, y = user.controller.comparison.grid.corner(300)
    top = others[0].to_widget(x + 8, y).toPoint()
    was, now = (
        each[top.y() - 1 : top.y() + 2, top.x()].min(axis=1).max() for each in (before[0], user.pixels(others[0]))
    )
    assert now > 180 > was


def test_click_pins_arrows_move_and_escape_clears(user):
    panel = user.face_map(0)
    user.drag(panel, user.patch_centre(panel, 41))
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Left):  # Right is off the edge.
        user.qtbot.keyClick(panel, key)
    assert user.page.compare.focus.pinned == 61
    user.qtbot.keyClick(panel, Qt.Key.Key_Escape)
    assert user.page.compare.focus.patch is None


def test_the_scatter_draws_its_dots_and_brushes_them(user):
    user.do(user.page.commands.topics["scatter"])
    scatter, evidence = user.page.scatter.plot, user.controller.comparison.evidence
    best = int(evidence.posterior.argmax())
    dot = scatter.to_widget(evidence.delta[best], evidence.posterior[best])
    colour = user.colour_at(scatter, dot)
    assert colour[2] > colour[0] + 40
    user.hover(scatter, dot)
    assert user.page.compare.focus.hovered == best
    middle = scatter.to_widget(0.5, 0)
    user.drag(scatter, QPointF(middle.x(), 0), QPointF(scatter.width(), scatter.height()))
    assert user.page.compare.focus.selected == set(np.flatnonzero(evidence.delta > 0.5))


def test_each_rules_marker_stands_at_its_score(user):
    user.show_details(all_methods=True)
    for key in ("gm", "am", "wiam", "wugm", "joint_bayes", "cross_pose", "fisher"):
        strip, method = user.page.scores.rows[key].strip, user.controller.comparison.scores[key]
        column = np.median(np.nonzero((user.pixels(strip) == rgb(strip.theme.colour(key))).all(axis=2))[1])
        axis = strip.chart.x
        assert column == pytest.approx(np.interp(method.score, (axis.low, axis.high), (0, strip.width())), abs=10)


def test_clicking_a_rule_changes_the_share_map(user):
    user.do(user.page.commands.fourth_maps["share"])
    before = user.pixels(user.face_map(3))
    user.drag(user.page.scores.rows["gm"], QPointF(20, 10))
    assert user.page.commands.rules["gm"].isChecked()
    assert (user.pixels(user.face_map(3)) != before).any(axis=2).mean() > 0.3


def test_large_maps_take_the_room_of_the_photos_and_give_it_back(user):
    user.show_details()
    panel, sizes = user.face_map(0), []
    for _ in range(3):
        user.settle()
        sizes.append((user.patch_centre(panel, 1) - user.patch_centre(panel, 0)).x())
        user.do(user.page.commands.maps_only)
    assert sizes[1] > 1.6 * sizes[0]
    assert sizes[2] == sizes[0]


def test_at_equal_poses_the_blank_maps_give_way_to_useful_ones(user, heads):
    user.open(heads.front, heads.front)
    user.show_details()
    maps = [panel.patch_maps[0] for panel in user.page.maps]
    assert [each.title for each in maps] == ["Patch posterior P", "Share of GM", "Averaging step", "Share of WIAM"]
    assert all(np.ptp(each.levels) > 0.1 for each in maps)
    assert "same photo" in user.page.notices.toPlainText()


@pytest.mark.parametrize("size", [(960, 510), (1024, 768), (1280, 720), (1920, 1080)])
def test_every_theme_reaches_every_panel_and_nothing_is_clipped(user, size):
    user.window.resize(*size)
    page = user.page
    for details, name in itertools.product((False, True), ("dark", "projector", "light")):
        page.display.set(details=details)
        user.do(user.window.themes[name])
        user.settle()
        pixels = user.pixels(user.window)
        for widget in (*page.maps[:3], page.story, page.scores if details else page.strips):
            corner = widget.mapTo(user.window, widget.rect().topLeft())
            np.testing.assert_array_equal(pixels[corner.y(), corner.x()], rgb(THEMES[name].card))
        scroll = user.window.findChild(QScrollArea)
        assert scroll.horizontalScrollBar().maximum() == scroll.verticalScrollBar().maximum() == 0
        for kind in (QAbstractButton, QLabel):
            shown = [w for w in user.window.findChildren(kind) if w.isVisible() and w.text()]
            assert [w.text() for w in shown if w.width() < w.fontMetrics().horizontalAdvance(w.text())] == []
