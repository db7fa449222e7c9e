import json

import numpy as np
import pyqtgraph as pg
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from faceviz.engine.methods.joint_bayes.model import VARIANTS
from faceviz.figures.charts.chart import Dots
from faceviz.figures.pair import components, waterfall
from faceviz.figures.pair.patch_maps import posterior_colours
from faceviz.gui.pages.joint_bayes.state import TABS
from faceviz.gui.widgets import canvas
from faceviz.storage.models.files import load_model, save_model
from faceviz.storage.photos.photo import read_photo


@pytest.fixture
def page(user, heads):
    user.open(heads.front, heads.again)
    user.window.show_page("joint-bayes")
    user.page.display.set(details=False)
    user.wait()
    return user.page


def cell_centre(view, row, column):
    return view.to_widget(*view.centre_of(row * view.grid.columns + column))


def picture_height(view):
    return view.to_widget(0, view.chart.y.low).y() - view.to_widget(0, 0).y()


def offered(page):
    return [each for each in page.commands.methods.values() if each.isVisible()]


def drag_the_probes_nose(user):
    view = user.page.cards["probe"].view
    nose = view.to_widget(*user.controller.pair.probe.face.array[2])
    user.drag(view, nose, nose + QPointF(5, 6))


def test_the_page_and_the_command_give_one_score(page, heads, faceviz_command):
    result = json.loads(faceviz_command("compare", heads.front, heads.again, "--json").out)["scores"]["joint_bayes"]
    *terms, total = page.waterfall.terms.steps
    assert [step.change for step in terms] == pytest.approx(list(result["terms"].values()))
    assert terms[-1].end == pytest.approx(total.end) == result["score"]
    assert sum(result["by_direction"]) == pytest.approx(result["score"], abs=1e-8)
    assert sum(result["by_region"]) == pytest.approx(result["score"] - result["terms"]["constant"], abs=1e-8)
    headline, note, more = page.answer.words()
    assert headline == "Joint Bayesian says same person."
    assert "impostors" in note and len(note) <= 110 and "reference pairs" in more


def test_two_large_maps_grow_with_the_window(page, user):
    for system in offered(page):
        user.do(system)
        for view in page.maps.views:
            assert picture_height(view) >= 280 and user.pixels(view).std() > 20
            assert any(isinstance(item, pg.ImageItem) for item in view.graphics.scene().items())
    user.window.resize(1920, 1080)
    user.wait()
    assert min(map(picture_height, page.maps.views)) > 400


def test_a_strangers_cells_are_blue_where_they_raise_the_score_and_red_where_they_lower_it(page, user, heads):
    user.open(heads.front, heads.other)
    assert page.answer.words().headline == "Joint Bayesian says different people."
    page.display.set(opacity=1)
    for view, shares in zip(page.maps.views, page.state.joint.explanation().by_region, strict=True):
        for index, sign in ((shares.argmax(), 1), (shares.argmin(), -1)):
            red, _, blue = user.colour_at(view, view.to_widget(*view.centre_of(int(index))))
            assert sign * (blue - red) > 10
    page.display.set(overlay_hidden=True)
    assert np.ptp(user.colour_at(view, view.to_widget(*view.centre_of(int(index))))) == 0


def test_each_bar_has_its_map_and_the_constant_is_in_none(page, user):
    terms, plot = page.state.joint.explanation().terms, page.waterfall.plot

    def mapped():
        return sum(np.nansum(cells.levels - 0.5) * 2 * float(cells.ticks[2]) for cells in page.maps.cells)

    assert mapped() == pytest.approx(terms["cross"]) and "the cross term; the average" in page.maps.sentence.words
    user.drag(plot, plot.to_widget(0, 1 + 3.5 * waterfall.ROW))
    assert mapped() == pytest.approx(terms["gallery"])
    user.drag(page.waterfall.terms, QPointF(9, plot.to_widget(0, 1 + 2.5 * waterfall.ROW).y()))
    assert mapped() == pytest.approx(terms["probe"])
    user.press(Qt.Key.Key_S)
    assert mapped() == pytest.approx(sum(terms.values()) - terms["constant"])
    assert "with the constant" in page.maps.sentence.words
    constant = page.waterfall.terms.steps[-2]
    red, _, blue = user.colour_at(plot, plot.to_widget(constant.start + constant.change / 2, 1 + waterfall.ROW / 2))
    assert constant.title == "Constant" and blue > red + 100


def test_hover_arrows_and_zoom_are_linked(page, user, qtbot):
    gallery, probe = page.maps.views
    before = user.pixels(gallery)
    user.hover(probe, cell_centre(probe, 3, 7))
    assert page.cell == (3, 7) and (user.pixels(gallery) != before).any()
    for caption, shares in zip(page.maps.captions, page.state.joint.explanation().maps_of("cross"), strict=True):
        assert f"{abs(shares[3, 7]):.3f}" in caption.title
    qtbot.keyClick(gallery, Qt.Key.Key_Down)
    assert page.cell == (4, 7)
    qtbot.keyClick(gallery, Qt.Key.Key_Escape)
    assert page.cell is None
    page.pick_cell((99, 99))
    assert (user.pixels(gallery) == before).all()
    qtbot.keyClicks(probe, "++")
    assert gallery.box.viewRect().height() == pytest.approx(probe.box.viewRect().height(), rel=0.01)
    assert (user.pixels(gallery) != before).mean() > 0.3


@pytest.mark.parametrize("variant", list(VARIANTS)[1:])
def test_a_variant_redraws_the_evidence_against_its_own_threshold(page, user, variant):
    user.do(page.commands.tabs["variants"])
    user.do(page.commands.terms["score"])
    panels = (page.waterfall.plot, *page.maps.views)
    before = [user.pixels(panel) for panel in panels]
    row = page.variants.rows[list(VARIANTS).index(variant)]
    user.drag(row, row.rect().center())
    for panel, old in zip(panels, before, strict=True):
        assert not np.array_equal(user.pixels(panel), old)
    lead, _, own = page.answer.words().headline.partition(f"With {VARIANTS[variant]},")
    assert own and lead == ("" if "says same" in own else "Same person, by the most reliable method. ")
    assert row.accessibleName().endswith("close to guessing") == (variant == "g_to_0")
    assert page.state.joint.variants[variant].threshold != page.state.joint.judged().threshold
    page.display.set(details=False)
    assert page.answer.words().headline == "Joint Bayesian says same person."


def test_choosing_a_component_puts_the_pair_in_its_plane(page, user, qtbot):
    user.do(page.commands.tabs["directions"])
    joint, bars, plane = page.state.joint, page.components.bars, page.components.plane
    user.drag(bars, bars.to_widget(6, 0))
    direction = components.direction_order(joint.system.joined)[5]
    assert (
        user.colour_at(plane, plane.to_widget(*(side[direction] for side in joint.explanation().coordinates))).max()
        < 60
    )
    qtbot.keyClick(bars, Qt.Key.Key_PageDown)
    assert page.state.rank(joint.explanation()) == 5 + components.SHOWN
    assert bars.chart.x.low == components.SHOWN + 0.5


def test_a_trackpads_small_steps_add_up(page, user):
    user.do(page.commands.tabs["directions"])
    bars, breakdown = page.components.bars, page.state.joint.explanation()
    before = page.state.rank(breakdown)
    for _ in range(25):
        user.wheel(bars, bars.rect().center(), -0.1)
    assert page.state.rank(breakdown) == before + 2


def test_every_choice_turns_details_on_and_draws_a_picture_of_its_own(page, user):
    seen, commands = [], page.commands
    for chosen in (*commands.tabs.values(), commands.next_part, commands.forms[1], commands.steps[0]):
        page.display.set(details=False)
        user.do(chosen)
        assert page.display.details
        seen.append(user.pixels(page).tobytes())
    assert len(set(seen)) == len(seen)
    for tab, plots in (("split", page.split.probe.views), ("model", page.model.plots)):
        user.do(commands.tabs[tab])
        assert plots and all(user.pixels(plot).std() > 8 for plot in plots)


def test_the_projector_shortens_and_clips_no_words(page, user, monkeypatch):
    user.window.choose_theme("projector")
    text, cut = canvas.Canvas.text, []

    def checked(widget, painter: QPainter, box, words, *colour, **style):
        size = text(widget, painter, box, words, *colour, **style)
        needed = painter.boundingRect(box, Qt.TextFlag.TextWordWrap if style.get("wrap") else 0, words)
        is_too_tall = style.get("wrap") and needed.height() > box.height() + 1
        if words and (size < 18 or needed.width() > box.width() + 1 or is_too_tall):
            cut.append(words)
        return size

    for chosen in (*offered(page), *page.commands.tabs.values(), page.commands.forms[1]):
        user.do(chosen)
        page.grab()  # It settles the layout.
        user.wait()
        with monkeypatch.context() as patch:
            patch.setattr(canvas.Canvas, "text", checked)
            page.grab()
    assert set(cut) == set()


def test_the_ellipses_follow_the_models_covariances():
    for same, expected in ((True, [[3.5, 3], [3, 4]]), (False, [[3.5, 0], [0, 4]])):
        np.testing.assert_allclose(components.pair_covariance(3.0, 2, same), expected)


def test_a_second_gallery_photo_changes_the_score_and_gets_its_own_map(page, user, heads):
    before = page.state.joint.judged().score
    user.controller.add_to_gallery([lambda: read_photo(heads.turned)])
    user.wait()
    assert page.state.joint.judged().score != pytest.approx(before)
    assert "1 of 2" in page.maps.captions[0].title
    assert user.pixels(page.maps.views[0]).std() > 20


def test_the_exported_figure_has_its_digits_and_a_colour_bar(page, tmp_path):
    for name in ("why.svg", "why.png"):
        page.figure_writer()(tmp_path / name)
    written, cross = (tmp_path / "why.svg").read_text("utf-8"), page.state.joint.explanation().terms["cross"]
    assert f"Cross term  {cross:+.1f}" in written and "−0.15  lowers" in written
    pixels = np.array(Image.open(tmp_path / "why.png").convert("RGB"), int)
    has_colour = [(abs(pixels - colour).max(axis=2) < 6).any(axis=1) for colour in posterior_colours()[4::31]]
    assert np.all(has_colour, axis=0).any()


def test_a_workspace_without_details_opens_with_its_settings_showing(page, user):
    old = {"variant": "a_to_0", "as_distance": True, "detail": "worth", "rank": 3, "part": 1, "overlay_hidden": True}
    page.restore_view(old)
    user.wait()
    assert page.display.details and page.discriminability.isVisible()
    assert page.view_state().items() >= old.items()
    page.restore_view({"variant": [], "detail": "none", "rank": -1, "details": False})
    assert not page.display.details and page.view_state()["detail"] == "directions"


def test_a_model_without_joint_bayesian_says_so(page, user, tmp_path):
    save_model(tmp_path / "parts.npz", load_model("rendered").without("joint_bayes"), {})
    user.controller.choose_model(str(tmp_path / "parts.npz"))
    user.wait()
    assert page.answer.words().headline == "This model has no Joint Bayesian part."
    assert not user.window.export_figure.isEnabled() and not page.maps.views[0].isVisible()
    for key in TABS:
        user.do(page.commands.tabs[key])
        page.grab()


def test_its_row_on_the_compare_page_leads_here(user):
    user.show_details(all_methods=True)
    row = user.page.scores.rows["joint_bayes"]
    user.drag(row, row.rect().center())
    assert user.page is user.window.pages["joint-bayes"]


def test_no_two_menu_entries_share_a_shortcut(page, user):
    titles = user.window.menuBar().actions()  # Kept, since PySide6 6.8 drops a menu along with its action's wrapper.
    entries, menus = set(), [entry.menu() for entry in titles]
    while menus:
        found = menus.pop().actions()
        entries.update(found)
        menus += [entry.menu() for entry in found if isinstance(entry.menu(), QMenu)]
    keys = [key.toString() for entry in entries for key in entry.shortcuts()]
    assert "Ctrl+D" in keys
    assert len(keys) == len(set(keys))


def test_cross_pose_is_taken_apart_on_the_same_page(page, user, heads):
    user.open(heads.front, heads.turned)
    before = user.pixels(page.maps)
    user.do(page.commands.methods["cross_pose"])
    assert page.answer.words().headline == "Cross-pose says same person." and not page.display.details
    assert page.waterfall.terms.steps[-1].end == pytest.approx(user.scores()["cross_pose"])
    assert (user.pixels(page.maps) != before).mean() > 0.2
    user.do(page.commands.tabs["worth"])
    red, _, blue = user.pixels(page.discriminability.poses).reshape(-1, 3).T
    assert (blue > red + 15).mean() > 0.03
    assert page.discriminability.colour_bar.chart.x.ticks[-1][1] == "+4× average"
    worth = page.state.joint.system.worth.cells.sum(axis=(1, 2, 3))
    assert worth[0] > worth[-1] > 0


def test_the_error_bar_is_explained_in_details(page, user):
    user.controller.spreads = {"joint_bayes": 0.72}
    for details in (True, False):
        page.display.set(details=details)
        assert ("±0.7 landmark jitter" in [layer.label for layer in page.waterfall.key.layers]) == details


def test_during_a_drag_only_the_maps_and_the_waterfall_follow(page, user):
    user.do(page.commands.tabs["directions"])
    page.waterfall.drag_stride = 1
    controller, seen, before = user.controller, [], user.scores()
    bars, face = page.components.bars.chart, page.maps.views[0].chart.layers[0]

    def look():
        if controller.is_hasty:
            (pin,) = (layer for layer in page.waterfall.plot.chart.layers if isinstance(layer, Dots))
            seen.append((user.scores(), pin.places[0][0], page.components.bars.chart))

    controller.changed.connect(look)
    drag_the_probes_nose(user)
    score = user.scores()["joint_bayes"]
    close = pytest.approx(score, abs=1e-4)  # A drag is followed in single precision.
    assert seen[-1] == (before | {"joint_bayes": close}, close, bars) and before["joint_bayes"] != close
    assert page.components.bars.chart is not bars and page.maps.views[0].chart.layers[0] is face
    assert not page.split.probe.views and not page.baselines.rows


def test_a_click_on_a_fisher_patch_shows_its_like_on_the_other_face(user, page, qtbot):
    gallery, probe = page.maps.views
    qtbot.mouseClick(gallery, Qt.MouseButton.LeftButton, pos=cell_centre(gallery, 5, 4).toPoint())
    assert page.state.source is None
    page.commands.methods["fisher"].trigger()
    user.wait()
    assert gallery.grid.shape == (32, 32)
    before = user.pixels(probe)
    qtbot.mouseClick(gallery, Qt.MouseButton.LeftButton, pos=cell_centre(gallery, 14, 11).toPoint())
    user.wait()
    joint, levels = page.state.joint, page.maps.cells[1].levels
    shared = joint.system.kin(joint.galleries[0], 14, 11, joint.probe).ravel()
    assert 0 < np.isfinite(levels).sum() < 200
    assert levels[np.isfinite(levels)] == pytest.approx(shared[shared >= 0.05])
    assert not np.array_equal(user.pixels(probe), before)
    qtbot.keyClick(gallery, Qt.Key.Key_Right)
    assert page.state.source == (0, 14 * 32 + 12)
    qtbot.keyClick(gallery, Qt.Key.Key_Escape)
    user.wait()
    assert page.state.source is None
    assert np.array_equal(user.pixels(probe), before)


def test_a_lost_score_leaves_no_empty_line_under_the_maps_title(page, user, heads):
    page.display.set(details=True)
    user.wait()
    user.open(heads.blank, heads.again)
    assert page.maps.heading.height() == page.maps.captions[0].height()
