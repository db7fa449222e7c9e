"""Looking closer: zoom and pan, a patch's numbers, opacity, and a panel that fills the page."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

Key = Qt.Key


def test_the_maps_zoom_and_pan_together(user, heads):
    views = [user.face_map(number) for number in range(3)]
    first, whole, before = views[0], views[0].box.viewRect(), user.pixels(views[2])

    def shown():
        for view in views[1:]:
            assert view.box.viewRect().getRect() == pytest.approx(first.box.viewRect().getRect(), abs=0.5)
        return first.box.viewRect()

    point = user.patch_centre(first, 220)
    user.wheel(first, point, 5)
    close = shown()
    assert close.height() < 0.5 * whole.height()
    assert user.patch_centre(first, 220).toTuple() == pytest.approx(point.toTuple(), abs=1)
    assert (user.pixels(views[2]) != before).any(axis=2).mean() > 0.5
    user.drag(first, point, point + QPointF(-30, 20))
    assert user.patch_centre(first, 220).toTuple() == pytest.approx((point + QPointF(-30, 20)).toTuple(), abs=1)
    assert not user.page.compare.focus.selected

    views[1].setFocus()
    dragged = shown()
    user.press(Key.Key_Down, Qt.KeyboardModifier.ControlModifier)
    assert shown().top() > dragged.top() + 1
    for key, is_closer in ((Key.Key_Plus, True), (Key.Key_Minus, False)):
        height = shown().height()
        user.press(key)
        assert (shown().height() < height) if is_closer else (shown().height() > height)
    user.drag(first, point, point + QPointF(5000, 5000))
    assert shown().topLeft().toTuple() == pytest.approx((0, 0))
    user.press(Key.Key_0)
    assert shown() == whole
    user.wheel(first, point, 5)
    user.open(heads.front, heads.other)
    assert shown().height() == pytest.approx(whole.height(), rel=0.2)


def test_a_zoomed_photo_places_a_point_exactly(user):
    view, before = user.page.cards["probe"].view, user.controller.pair.probe.face.array
    nose, target = before[2], before[2] + (0.75, -1.25)
    user.wheel(view, view.to_view(nose), 12)
    assert (view.to_view(nose + 1) - view.to_view(nose)).x() > 3
    assert user.page.display.zoom.window is None
    window = view.box.viewRect()
    user.drag(view, view.to_view(nose), view.to_view(target))
    np.testing.assert_allclose(user.controller.pair.probe.face.array, [*before[:2], target, *before[3:]], atol=0.01)
    assert view.box.viewRect() == window
    assert user.colour_at(view, view.to_view(target))[0] == 255


def test_hover_reads_a_patch_and_a_click_opens_its_inspector(user):
    page, view, comparison = user.page, user.face_map(1), user.controller.comparison
    user.hover(view, user.patch_centre(view, 300))
    posterior, delta, change = (panel.heading.subtitle.replace("−", "-") for panel in page.maps[:3])
    assert posterior.startswith(f"P = {comparison.evidence.posterior[300]:.3f}")
    assert delta == f"δ = {comparison.evidence.delta[300]:.3f}"
    assert float(change.split()[1]) == pytest.approx(comparison.steps.am_to_wiam[300], abs=5e-5)
    assert not page.inspector.isVisible()
    user.drag(view, user.patch_centre(view, 300))
    assert page.inspector.isVisible() and not page.display.details
    assert page.inspector.headings[0].title == "Patch at row 14, column 6"
    for part in (page.inspector.pictures, page.inspector.coefficients, page.inspector.densities):
        assert user.pixels(part).std() > 10
    user.press(Key.Key_Escape)
    assert page.story.isVisible() and not page.inspector.isVisible()


def test_opacity_fades_the_colours_into_the_face(user):
    view, slider, colourfulness = user.face_map(1), user.page.display.opacity_slider, []
    for percent in (0, 50, 100):
        slider.setValue(percent)
        colourfulness.append(np.ptp(user.colour_at(view, user.patch_centre(view, 262))))
    assert colourfulness[0] == 0 < colourfulness[1] < colourfulness[2]
    for key, percent in ((Key.Key_BracketRight, 100), (Key.Key_BracketLeft, 90)):
        user.press(key)
        assert slider.value() == percent


def test_a_panel_fills_the_page_and_comes_back(user):
    page, view = user.page, user.face_map(2)
    size = view.size()

    def double_click():
        user.double_click(view, user.patch_centre(view, 262))

    def f4():
        view.setFocus()
        user.press(Key.Key_F4)

    for enlarge, restore in ((double_click, lambda: user.press(Key.Key_Escape)), (f4, double_click), (f4, f4)):
        enlarge()
        assert view.width() > 0.9 * page.width() and view.height() > size.height()
        assert (np.ptp(user.pixels(view), axis=2) > 20).mean() > 0.02
        assert page.compare.focus.pinned is None
        restore()
        assert (view.size(), page.enlargement.isVisible(), page.compare.focus.pinned) == (size, False, None)
    for part in (page.story, page.strips.rows["gm"], page.cards["probe"].view):
        user.double_click(part, QPointF(10, 10))
        assert part.width() > 0.9 * page.width()
        user.press(Key.Key_Escape)
        assert part.width() < 0.6 * page.width()
