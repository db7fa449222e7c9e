"""The walk-through: its numbers against the engine's, and the way through it in the window."""

import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from PySide6.QtCore import Qt

from faceviz.figures.charts.chart import Tiles
from faceviz.learn.demos.walk_through.pictures import stranger
from faceviz.learn.format import markup
from faceviz.learn.format.parsing import built_in_lesson
from faceviz.learn.pictures import Row
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.pair.subjects import Subject
from tests.gui.conftest import _no_spreads, user  # noqa: F401
from tests.learn.player import Player
from tests.pairs import compare_subjects, figures_in
from tests.workflows.pair.test_story import changes_in

WALK = built_in_lesson("walk-through")
STEPS = {step.demo.name.removeprefix("walk-"): step for step in WALK.steps}
Key = Qt.Key


@pytest.fixture(scope="module")
def faces(heads):
    photos = {name: read_photo(getattr(heads, name)) for name in ("front", "again", "turned", "other")}
    return {name: Subject(photo, (), photo.exact_face) for name, photo in photos.items()}


def run(name, comparison, **changes):
    return STEPS[name].run(changes, STEPS[name].new_setting(comparison))


def said(name, comparison):
    """The step's two sentences, as they are shown."""
    step = STEPS[name]
    readings = step.demo.readings(step.start, run(name, comparison))
    return " ".join(markup.plain(markup.rich_text(text, readings)) for text in step.paragraphs[:-1])


def tiles_in(picture):
    if isinstance(picture, Row):
        return {name: tiles for part in picture.parts for name, tiles in tiles_in(part).items()}
    return {layer.name: layer for layer in getattr(picture, "layers", ()) if isinstance(layer, Tiles)}


@settings(max_examples=10)
@given(
    st.sampled_from(["again", "turned", "other"]),
    st.sampled_from([0, 25, -40, 90]),
    st.sets(st.integers(0, 300), max_size=60),
    st.booleans(),
)
def test_the_sentences_numbers_are_the_engines_and_add_up(faces, probe, yaw, masked, tuned):
    pair = compare_subjects(faces["front"].with_yaw(0), faces[probe].with_yaw(yaw), masked=masked, tuned=tuned)
    votes, delta = (each[pair.used].astype(float) for each in (pair.evidence.posterior, pair.evidence.delta))
    gm, am, wiam = np.log(votes).mean(), np.log(votes.mean()), np.log(np.average(votes, weights=delta))

    def near(*values, within=1e-3):
        return pytest.approx(values, abs=within)

    assert figures_in(said("patches", pair)) == [pair.grid.count]
    assert figures_in(said("votes", pair))[-2:] == [(votes > 0.5).sum(), len(votes)]
    vote, score, *_, times, tenth = figures_in(said("gm", pair))
    assert (vote, score) == near(math.exp(gm), gm)
    worst = np.sort(np.log(votes))
    assert (times, tenth) == near(
        worst[0] / math.log(0.5), 100 * worst[: math.ceil(len(votes) / 10)].sum() / worst.sum(), within=0.51
    )
    vote, rise, start, end = figures_in(said("am", pair))
    assert (vote, start, end) == near(votes.mean(), gm, am) and start + rise == pytest.approx(end)
    assert run("overlap", pair).numbers["probe_only"] == (delta < 0.1).sum()

    weighing = said("wiam", pair)
    if pair.poses_are_equal:
        assert "WIAM equals AM" in weighing and figures_in(weighing)[-1] == end
    else:
        *_, moved, losing, gaining = figures_in(weighing.partition(", so the score")[0])
        *_, start, last = figures_in(weighing)
        assert start == end and (last,) == near(wiam) and changes_in(weighing) == pytest.approx([last - start])
        assert (moved / 100 * (gaining - losing),) == near(math.exp(wiam) - math.exp(am), within=0.01)

    other = stranger(pair)[0]
    assert other.probe_pose == pair.probe_pose and other.probe.scene.person != pair.gallery.scene.person
    steps = np.diff([(gm, am, wiam), other.steps.scores]).T.ravel()
    assert changes_in(said("stranger", pair)) == pytest.approx(steps, abs=1e-3)

    gallery, probe, _ = figures_in(said("departures", pair))
    cross, _, losses, constant, total = figures_in(said("agreement", pair))
    joint = pair.explained.get(pair.deciding_method, pair.explained["joint_bayes"])
    assert (gallery, probe, cross, constant) == near(*joint.explanation().terms.values(), within=0.1)
    assert (gallery + probe, cross + losses + constant) == pytest.approx((losses, total))
    assert total == pytest.approx(joint.judged().score, abs=0.051)


def test_a_withheld_verdict_is_told_with_its_reason(faces):
    pair = compare_subjects(faces["front"], faces["again"], model="photos")
    assert pair.withheld and pair.withheld[0] in said("verdict", pair) and "same person" not in said("verdict", pair)


def test_a_model_without_references_or_joint_bayesian_can_be_walked_through(faces):
    pair = compare_subjects(faces["front"], faces["turned"])
    bare = compare_subjects(
        faces["front"], faces["turned"], model=dataclasses.replace(pair.model.rules_alone, bands=())
    )
    texts = {name: said(name, bare) for name in STEPS}
    assert "no Joint Bayesian part" in texts["agreement"] and "no reference pairs" in texts["verdict"]


def test_patches_stand_where_they_vote_and_are_as_large_as_their_weight(faces):
    pair = compare_subjects(faces["front"], faces["turned"])
    tiles = tiles_in(run("wiam", pair).picture)["probe"]
    assert tiles.places[:, 0] == pytest.approx(pair.evidence.posterior, abs=0.04)
    assert (tiles.sizes / tiles.sizes.max()) ** 2 == pytest.approx(pair.evidence.delta, abs=1e-4)
    assert len(np.unique(tiles.places, axis=0)) == pair.grid.count


def test_a_clicker_goes_from_compare_through_every_step_and_back(user):  # noqa: F811
    assert user.page.walk.iconText().startswith("New here?")
    user.press(Key.Key_W)
    user.window.choose_theme("projector")
    for place, step in enumerate(WALK.steps):
        assert user.page.controller.place == place and user.page.controller.frame and not user.page.error
        assert user.page.controller.frame.outcome.numbers == run(step.demo.name[5:], user.controller.comparison).numbers
        user.settle()
        assert user.page.words.pixels >= 18 and not user.page.words.verticalScrollBar().maximum()
        user.press(Key.Key_PageDown)
    user.window.choose_theme("light")
    assert user.window.page_key == "compare" and user.page.walk.iconText() == "Walk me through this pair"


def test_each_step_has_one_thing_to_try_and_a_lesson_to_return_from(user):  # noqa: F811
    user.do(user.page.walk)
    for place, step in enumerate(WALK.steps):
        play, control = Player(user, WALK, place), step.controls[0]
        user.settle()
        play.move(
            **{control.name: max(control.values[1], control.values[-2], key=lambda each: each != control.default)}
        )
        user.press(Key.Key_L)
        assert play.controller.lesson.name == step.see
        user.press(Key.Key_Backspace)
        assert play.controller.step is step


def test_patches_fly_from_one_picture_to_the_next(user):  # noqa: F811
    user.do(user.page.walk)
    Player(user, WALK, 4)
    flight = user.page.stage.flight
    flight.finish()
    user.settle()
    before = user.pixels(user.page.stage)
    user.do(user.page.commands.next)
    flight.clock.start()
    flight.clock.pause()
    frames = []
    for share in (0, 0.5, 0.999):
        flight.clock.setCurrentTime(int(share * flight.clock.duration()))
        frames.append(user.pixels(user.page.stage))
    flight.finish()
    after = user.pixels(user.page.stage)
    start, middle, end = ([np.abs(frame - still).mean() for still in (before, after)] for frame in frames)
    assert start[0] < 0.5 and end[1] < 0.5 and min(middle) > 3
    assert (np.ptp(frames[1], axis=2) > 40).mean() > 0.02, "Coloured patches are under way."


def test_it_follows_the_pair_and_says_when_there_is_none(user, heads, tmp_path):  # noqa: F811
    user.do(user.page.walk)
    Player(user, WALK, 5)
    user.drop(user.page.stage, heads.other)
    assert user.page.controller.frame.outcome.numbers["am"] == round(user.scores()["am"], 3)
    assert user.controller.pair.probe.photo.name == str(heads.other)
    Image.new("RGB", (200, 200), "grey").save(tmp_path / "wall.png")
    user.drop(user.page.stage, tmp_path / "wall.png")
    assert user.page.controller.frame is None and "needs two photos with a face" in user.page.words.toPlainText()


@pytest.mark.parametrize("flags", [("--walk", "0"), ("--walk", "13"), ("--walk", "1", "--page", "study")])
def test_the_command_refuses_a_step_that_is_not_there(faceviz_command, flags):
    result = faceviz_command("open", *flags)
    assert result.status == 2 and result.err.count("--walk") == 1
