"""A workspace as JSON, with paths relative to its file."""

import base64
import contextlib
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from faceviz.engine.faces.face import Face, FinderName, as_points
from faceviz.engine.schemas import (
    MOST_PIXELS_ACROSS,
    Json,
    read_digest,
    read_number,
    read_points,
    read_yaw,
    shallow,
    typed,
)
from faceviz.errors import InputError
from faceviz.storage.corrections import corrections_as_json, corrections_from_json
from faceviz.storage.json_files import MAX_BYTES, read_json, write_json
from faceviz.storage.library import BUILT_IN
from faceviz.storage.relative_paths import restored_path, stored_path
from faceviz.storage.workspaces.contents import (
    Embedded,
    Link,
    Origin,
    SavedModel,
    SavedPair,
    SavedStudy,
    SavedSubject,
    Workspace,
)

FORMAT, VERSION = "faceviz-workspace", 1
SUFFIX = ".faceviz"

_MOST_EMBEDDED_MEGAPIXELS = 250
_MOST_EMBEDDED_BYTES = MAX_BYTES * 2 // 3  # Base 64 adds a third, and the rest needs room too.


def is_workspace(path: Path) -> bool:
    """By its ending, or else by its first lines."""
    if path.suffix.lower() == SUFFIX:
        return True
    if os.path.isfile(path):  # noqa: PTH113 (never raises)
        with contextlib.suppress(OSError), path.open("rb") as file:
            return FORMAT.encode() in file.read(200)
    return False


def write_workspace(path: Path, workspace: Workspace) -> None:
    _check_embedded(path, workspace.pair)
    workspace = workspace.relinked(lambda link: replace(link, path=Path(stored_path(link.path, path))))
    pair, study = workspace.pair, workspace.study
    content = {
        "page": workspace.page,
        "views": dict(workspace.views),
        "study": {
            "source": _link_entry(study.source),
            "is_scores": bool(study.source and study.source.kind == "score file"),
            "companion": _link_entry(study.companion),
            "distances": study.distances,
            "model": _link_entry(study.model),
            "settings": study.settings,
            "evaluated": study.evaluated,
            "corrections": corrections_as_json(study.corrections),
        },
        "pair": {
            "model": _link_entry(pair.model),
            "origin": pair.origin and _origin_entry(pair.origin),
            "painted_out": sorted(map(int, pair.painted_out)),
            "tuned": pair.tuned,
            "joint_method": pair.joint_method,
            "galleries": [_subject_entry(subject) for subject in pair.galleries],
            "probe": pair.probe and _subject_entry(pair.probe),
            "oracle": pair.oracle and _subject_entry(pair.oracle),
            "against": pair.against and _subject_entry(pair.against),
            "against_is_genuine": pair.against_is_genuine,
        },
    }
    write_json(path, FORMAT, VERSION, content)


def read_workspace(path: Path, check_settings: Callable[[Json], object]) -> Workspace:
    """`check_settings` raises on a study's settings that are not valid, so that the file counts as damaged."""

    def parse(content: Json) -> Workspace:
        views = {key: typed(view, dict) for key, view in shallow(content["views"]).items()}
        workspace = Workspace(_pair(content["pair"]), _study(content["study"]), typed(content["page"], str), views)
        check_settings(workspace.study.settings)
        return workspace.relinked(lambda link: replace(link, path=restored_path(link.path.as_posix(), path)))

    workspace = read_json(path, FORMAT, VERSION, parse)
    _check_embedded(path, workspace.pair)
    return workspace


def _check_embedded(path: Path, pair: SavedPair) -> None:
    photos = [subject.photo for subject in (*pair.galleries, pair.probe, pair.against, pair.oracle) if subject]
    pngs = [photo.png for photo in photos if isinstance(photo, Embedded)]
    # A PNG states its width and height at these places.
    pixels = sum(int.from_bytes(png[16:20]) * int.from_bytes(png[20:24]) for png in pngs)
    if sum(map(len, pngs)) > _MOST_EMBEDDED_BYTES or pixels > _MOST_EMBEDDED_MEGAPIXELS * 10**6:
        raise InputError(
            f"{path}: its pasted pictures take over {_MOST_EMBEDDED_BYTES >> 20} MB or {_MOST_EMBEDDED_MEGAPIXELS} "
            "megapixels, too much for a workspace. Open them from files instead."
        )


def _link_entry(link: SavedModel) -> Json | str | None:
    if not isinstance(link, Link):
        return link
    return {"path": link.path.as_posix(), **({"sha256": link.digest} if link.digest else {})}


def _origin_entry(origin: Origin) -> Json:
    return {
        "is_trial": origin.is_trial,
        "genuine": origin.genuine,
        "credit": origin.credit,
        "model": _link_entry(origin.model),
        "is_folds_model": origin.is_folds_model,
    }


def _subject_entry(subject: SavedSubject) -> Json:
    photo = subject.photo
    return {
        "size": subject.size,
        "face": subject.face and _face_entry(subject.face),
        "found": [_face_entry(face) for face in subject.found],
        "photo": _link_entry(photo)
        if isinstance(photo, Link)
        else {"name": photo.name, "rendered": photo.rendered, "png": base64.b64encode(photo.png).decode()},
    }


def _face_entry(face: Face) -> Json:
    return {"points": as_points(face.points), "yaw": float(face.yaw), "finder": face.finder}


def _pair(entry: Json) -> SavedPair:
    probe, oracle = (None if entry[role] is None else _subject(entry[role]) for role in ("probe", "oracle"))
    return SavedPair(
        tuple(map(_subject, typed(entry["galleries"], list))),
        probe,
        oracle,
        frozenset(_count(patch, 0) for patch in typed(entry["painted_out"], list)),
        _model(entry["model"]),
        None if entry["origin"] is None else _origin(entry["origin"]),
        typed(entry.get("tuned", SavedPair.tuned), bool),
        typed(entry.get("joint_method", SavedPair.joint_method), str),
        None if entry.get("against") is None else _subject(entry["against"]),
        None if entry.get("against_is_genuine") is None else typed(entry["against_is_genuine"], bool),
    )


def _origin(entry: Json) -> Origin:
    is_trial, genuine, is_folds_model = (typed(entry[key], bool) for key in ("is_trial", "genuine", "is_folds_model"))
    return Origin(is_trial, genuine, typed(entry["credit"], str), _model(entry["model"]), is_folds_model)


def _study(entry: Json) -> SavedStudy:
    source_kind = "score file" if typed(entry["is_scores"], bool) else "data set"
    return SavedStudy(
        typed(entry["settings"], dict),
        None if entry["source"] is None else _link(source_kind, entry["source"]),
        None if entry["companion"] is None else _link("companion file", entry["companion"]),
        typed(entry["distances"], bool),
        _model(entry["model"]),
        typed(entry["evaluated"], bool),
        corrections_from_json(entry["corrections"]),
    )


def _subject(entry: Json) -> SavedSubject:
    stored = typed(entry["photo"], dict)
    photo: Link | Embedded
    if "png" in stored:
        png = base64.b64decode(stored["png"], validate=True)
        photo = Embedded(typed(stored["name"], str), png, typed(stored["rendered"], bool))
    else:
        photo = _link("photo", stored)
    width, height = (_count(side, 1) for side in entry["size"])
    face = None if entry["face"] is None else _face(entry["face"])
    return SavedSubject(photo, (width, height), tuple(map(_face, typed(entry["found"], list))), face)


def _face(entry: Json) -> Face:
    if entry["finder"] not in get_args(FinderName):
        raise ValueError("a face's finder is not known")
    return Face(read_points(entry["points"]), read_yaw(entry["yaw"]), entry["finder"])


def _model(entry: Any) -> SavedModel:
    if isinstance(entry, str) and entry not in BUILT_IN:
        raise ValueError(f"{entry:.40} is not a built-in model")
    return entry if entry is None or isinstance(entry, str) else _link("model", entry)


def _link(kind: Any, entry: Json) -> Link:
    if not typed(entry["path"], str):
        raise ValueError("a path is empty")
    return Link(kind, Path(entry["path"]), read_digest(entry["sha256"]) if "sha256" in entry else "")


def _count(value: Any, least: int) -> int:
    return int(read_number(typed(value, int), least, MOST_PIXELS_ACROSS, "a size or a patch's number"))
