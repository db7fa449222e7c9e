"""What the page shows, checked in its pixels."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractButton, QLabel, QScrollArea

import faceviz
from faceviz.figures import patch_maps
from faceviz.figures.score_curves import score_curves
from faceviz.figures.theme import THEMES


def rgb(colour):
    return np.array(QColor(colour).getRgb()[:3])


def test_the_window_has_the_apis_numbers(user, heads):
    assert user.scores() == {key: s.score for key, s in faceviz.compare(heads.front, heads.turned).scores.items()}


def test_every_cell_has_its_patchs_colour(user):
    user.page.drawer.opacity.setValue(100)
    user.page.compare.set_focus(pinned=0)  # Keeps the outline within the first three rows.
    comparison = user.controller.comparison
    maps = (
        patch_maps.posterior_map(comparison),
        patch_maps.delta_map(comparison),
        patch_maps.share_map(comparison, "wiam"),
    )
    for panel, patch_map in zip(user.page.maps, maps, strict=True):
        pixels = user.pixels(panel)
        centres = [user.patch_centre(panel, patch) for patch in range(63, 525)]
        expected = patch_map.colours[
            np.rint((len(patch_map.colours) - 1) * np.clip(patch_map.levels[63:], 0, 1)).astype(int)
        ]
        np.testing.assert_array_equal([pixels[int(point.y()), int(point.x())] for point in centres], expected)


def test_the_client_is_blue_and_anyone_is_red(user):
    user.page.compare.set_focus(pinned=0)
    posterior, panel = user.controller.comparison.evidence.posterior[63:], user.page.maps[0]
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
    panel = user.page.maps[1]
    point = user.patch_centre(panel, 262)
    user.page.compare.set_focus(pinned=0)
    user.qtbot.keyPress(panel, Qt.Key.Key_H)
    assert np.ptp(user.colour_at(panel, point)) == 0
    user.qtbot.keyRelease(panel, Qt.Key.Key_H)
    assert np.ptp(user.colour_at(panel, point)) > 20


def test_hover_links_the_maps_the_scatter_and_the_inspector(user):
    others = (*user.page.maps[1:], user.page.scatter, user.page.inspector)
    before = [user.pixels(widget) for widget in others]
    user.hover(user.page.maps[0], user.patch_centre(user.page.maps[0], 300))
    assert user.page.compare.focus.patch == 300
    assert all((user.pixels(widget) != old).any() for widget, old in zip(others, before, strict=True))
    outline = user.page.maps[2].patch_box(user.controller.comparison, 300)
    assert user.colour_at(user.page.maps[2], QPointF(outline.center().x(), outline.top())).min() > 180


def test_click_pins_arrows_move_and_escape_clears(user):
    panel = user.page.maps[0]
    user.drag(panel, user.patch_centre(panel, 41))
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Left):  # Right is off the edge.
        user.qtbot.keyClick(panel, key)
    assert user.page.compare.focus.pinned == 61
    user.qtbot.keyClick(panel, Qt.Key.Key_Escape)
    assert user.page.compare.focus.patch is None


def test_the_scatter_draws_its_dots_and_brushes_them(user):
    scatter, evidence = user.page.scatter, user.controller.comparison.evidence
    dots = scatter.dot_positions()
    best = int(evidence.posterior.argmax())
    colour = user.colour_at(scatter, QPointF(*dots[best]))
    assert colour[2] > colour[0] + 40
    user.hover(scatter, QPointF(*dots[best]))
    assert user.page.compare.focus.hovered == best
    middle = QPointF(*scatter.to_view(np.array([0.5, 0])))
    user.drag(scatter, QPointF(middle.x(), 0), QPointF(scatter.width(), scatter.height()))
    assert user.page.compare.focus.selected == set(np.flatnonzero(evidence.delta > 0.5))


def test_each_rules_marker_stands_at_its_score(user):
    pixels, panel = user.pixels(user.page.scores), user.page.scores
    places, columns = [], []
    for key in ("gm", "am", "wiam", "wugm", "joint_bayes", "cross_pose"):
        row, method = panel.row_boxes()[key], user.controller.comparison.scores[key]
        strip = pixels[int(row.top()) : int(row.bottom()), int(0.46 * panel.width()) :]
        columns.append(np.median(np.nonzero((strip == rgb(panel.theme.methods[key])).all(axis=2))[1]))
        places.append(score_curves(method.reference).place(method.score))
    np.testing.assert_allclose(columns, np.multiply(places, 0.5 * panel.width()), atol=10)


def test_clicking_a_rule_changes_the_share_map(user):
    before = user.pixels(user.page.maps[2])
    user.drag(user.page.scores, user.page.scores.row_boxes()["gm"].center())
    assert user.page.commands.rules["gm"].isChecked()
    assert (user.pixels(user.page.maps[2]) != before).any(axis=2).mean() > 0.3


def test_large_maps_take_the_room_of_the_photos_and_give_it_back(user):
    panel, sizes = user.page.maps[0], []
    for _ in range(3):
        user.qtbot.wait(20)
        sizes.append(panel.patch_box(user.controller.comparison, 0).width())
        user.do(user.page.commands.maps_only)
    assert sizes[1] > 1.6 * sizes[0]
    assert sizes[2] == sizes[0]


def test_equal_poses_explain_the_flat_map(user, heads):
    panel = user.page.maps[1]
    user.open(heads.front, heads.front)
    assert "WIAM equals AM" in patch_maps.delta_map(user.controller.comparison).note
    assert user.colour_at(panel, user.patch_centre(panel, 462) - QPointF(10, 0)).max() < 70
    assert "same photo" in user.page.notices.toPlainText()


@pytest.mark.parametrize("size", [(960, 510), (1024, 768), (1280, 720), (1920, 1080)])
def test_every_theme_reaches_every_panel_and_nothing_is_clipped(user, size):
    user.window.resize(*size)
    for name in ("dark", "projector", "light"):
        user.do(user.window.themes[name])
        user.qtbot.wait(20)
        pixels = user.pixels(user.window)
        for widget in (user.page.scatter, user.page.inspector, user.page.scores):
            corner = widget.mapTo(user.window, widget.rect().topLeft())
            np.testing.assert_array_equal(pixels[corner.y(), corner.x()], rgb(THEMES[name].card))
        scroll = user.window.findChild(QScrollArea)
        assert scroll.horizontalScrollBar().maximum() == scroll.verticalScrollBar().maximum() == 0
        for kind in (QAbstractButton, QLabel):
            shown = [w for w in user.window.findChildren(kind) if w.isVisible() and w.text()]
            assert [w.text() for w in shown if w.width() < w.fontMetrics().horizontalAdvance(w.text())] == []
