"""The workspace format, the recent list, and finding moved files."""

import json
import shutil
from dataclasses import replace

import pytest

from faceviz.engine.faces.face import Face
from faceviz.errors import InputError
from faceviz.storage.corrections import Correction
from faceviz.storage.workspaces.attachments import digest_of
from faceviz.storage.workspaces.contents import Embedded, Link, Origin, SavedPair, SavedStudy, SavedSubject, Workspace
from faceviz.storage.workspaces.recent import MOST, recent_workspaces, remember_workspace
from faceviz.workflows.study.settings import Settings
from faceviz.workflows.workspace import load_workspace, locate, missing_links, save_workspace

FACE = Face(((1.5, 2.0), (9.0, 2.0), (5.0, 5.0), (2.0, 8.0), (8.0, 8.1)), -30.0, "given")


@pytest.fixture
def workspace(tmp_path):
    def subject(name):
        path = tmp_path / "project" / "set" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name, encoding="utf-8")
        return SavedSubject(Link("photo", path, digest_of(path)), (10, 12), (), FACE)

    pasted = SavedSubject(Embedded("pasted picture", b"png", False), (10, 12), (FACE,), None)
    galleries, origin = (subject("front/Zoë 1.jpg"), pasted), Origin(False, True, "A credit")
    pair = SavedPair(galleries, subject("side/2.jpg"), None, frozenset({3, 7}), "photos", origin)
    pair = replace(pair, against=subject("side/3.jpg"), against_is_genuine=False)
    settings = json.loads(json.dumps(Settings(seed=5).as_json()))
    source = Link("data set", tmp_path / "project" / "set")
    study = SavedStudy(settings, source, evaluated=True, corrections={"ab12": Correction(yaw=45.0)})
    return Workspace(pair, study, "study", {"compare": {"rule": "gm"}})


def test_it_comes_back_whole_and_moves_with_its_photos(workspace, tmp_path):
    path = tmp_path / "project" / "work" / "a.faceviz"
    save_workspace(path, workspace)
    assert load_workspace(path) == workspace
    assert json.loads(path.read_text())["pair"]["probe"]["photo"]["path"] == "../set/side/2.jpg"
    assert tmp_path.name not in path.read_text()
    (tmp_path / "project").rename(tmp_path / "moved")
    moved = load_workspace(tmp_path / "moved" / "work" / "a.faceviz")
    assert moved.study.source.path == tmp_path / "moved" / "set"
    assert missing_links(moved) == []


def test_a_name_that_is_not_valid_unicode_comes_back(workspace, tmp_path):
    odd = "caf\udce9"
    probe = replace(workspace.pair.probe, photo=Link("photo", tmp_path / odd, "ab"))
    pasted = replace(probe, photo=Embedded(odd, b"png", False))
    workspace = replace(workspace, pair=SavedPair((pasted,), probe), views={"learn": {odd: odd}})
    save_workspace(tmp_path / "a.faceviz", workspace)
    assert load_workspace(tmp_path / "a.faceviz") == workspace


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"version": 1', '"version": 2', "version 2.*Upgrade"),
        ("faceviz-workspace", "faceviz-recipe", "not a faceviz workspace"),
        ('"galleries"', '"gallery"', "'galleries' is missing"),
        ("-30.0", "NaN", "out of range"),
        ('"seed": 5', '"seed": -5', "damaged.*seed -5"),
        ('"ab12"', '"../ab12"', "regex.*corrections"),
        ('"ab12"', '"ab12\\n"', "regex.*corrections"),
        ('"left_out"', '"left"', "'left_out' is missing"),
        ('"t_norm"', '"z_norm"', "'z_norm' is not known"),
        ("-30.0", "-181", ">= -180.*yaw"),
        ('"model": "photos"', '"model": "mine"', "not a built-in model"),
        ('"evaluated": true', '"evaluated": "no"', "`bool`.*study.evaluated"),
        ('"against_is_genuine": false', '"against_is_genuine": "no"', "`bool.*against_is_genuine"),
        ('"t_norm": false', '"t_norm": "false"', "t norm .false.: give True or False"),
        ('"left_out": false', '"left_out": "false"', "`bool`.*left_out"),
        ('"gm"', "1e999", "out of range"),
        ('"gm"', "[" * 99 + "]" * 99, "nested too deeply"),
        ('"version": 1', '"version": true', "whole number"),
        ('"cG5n"', '"c*G5n"', "damaged"),
        ("\n}", "", "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(workspace, tmp_path, old, new, reason):
    path = tmp_path / "a.faceviz"
    save_workspace(path, workspace)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"a.faceviz.*{reason}"):
        load_workspace(path)


def test_one_answer_finds_the_other_photos_and_the_set(workspace, tmp_path):
    new, asked = (tmp_path / "project").rename(tmp_path / "elsewhere") / "set", []
    located = locate(workspace, lambda missing: asked.append(len(missing)) or new / "front" / "Zoë 1.jpg")
    assert asked == [4]
    photos = [new / name for name in ("front/Zoë 1.jpg", "side/2.jpg", "side/3.jpg")]
    assert [link.path for link in located.links] == [*photos, new]


def test_a_guess_needs_the_same_content_or_name(workspace, tmp_path):
    new, asked = (tmp_path / "project" / "set").rename(tmp_path / "desktop"), []
    (new / "side" / "2.jpg").write_text("someone else")
    answers = iter([new / "front" / "Zoë 1.jpg", None, None])
    located = locate(workspace, lambda missing: asked.append(missing[0].path.name) or next(answers))
    assert asked == ["Zoë 1.jpg", "2.jpg", "set"]
    assert (located.pair.probe, located.study) == (workspace.pair.probe, workspace.study)


def test_a_later_save_leaves_the_earlier_model_in_place(workspace, tmp_path):
    model, copies = tmp_path / "mine.npz", []
    for content in ("first", "second"):
        model.write_text(content)
        chosen = replace(workspace, pair=replace(workspace.pair, model=Link("model", model)))
        copies.append(save_workspace(tmp_path / "out" / "a.faceviz", chosen).pair.model.path)
    assert [(copy.parent.name, copy.read_text()) for copy in copies] == [("out", "first"), ("out", "second")]


def test_the_recent_list_is_short_and_survives_damage(home, tmp_path):
    (home / "recent.json").write_text("{")
    paths = [tmp_path / f"{number}.faceviz" for number in range(MOST + 2)]
    for path in (*paths, paths[5]):
        remember_workspace(path)
    assert [int(path.stem) for path in recent_workspaces()] == [5, 11, 10, 9, 8, 7, 6, 4, 3, 2]
    shutil.rmtree(home)
    assert recent_workspaces() == []
