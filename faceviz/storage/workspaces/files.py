"""A workspace as JSON, with paths relative to its file."""

import base64
import contextlib
import os
import re
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar, get_args

from faceviz.engine.faces.face import Face, FinderName, as_points
from faceviz.errors import InputError
from faceviz.storage.corrections import Correction
from faceviz.storage.json_files import MAX_BYTES, read_json, write_json
from faceviz.storage.library import BUILT_IN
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

_MOST_PIXELS_ACROSS = 10**6
_MOST_EMBEDDED_BYTES = MAX_BYTES * 2 // 3  # Base 64 adds a third, and the rest needs room too.

Json = dict[str, Any]
Value = TypeVar("Value")


def is_workspace(path: Path) -> bool:
    """By its ending, or else by its first lines."""
    if path.suffix.lower() == SUFFIX:
        return True
    if os.path.isfile(path):  # noqa: PTH113 (never raises)
        with contextlib.suppress(OSError), path.open("rb") as file:
            return FORMAT.encode() in file.read(200)
    return False


def write_workspace(path: Path, workspace: Workspace) -> None:
    workspace = workspace.relinked(lambda link: replace(link, path=_relative(link.path, path.absolute().parent)))
    pair, study = workspace.pair, workspace.study
    photos = [subject.photo for subject in (*pair.galleries, pair.probe, pair.oracle) if subject]
    if sum(len(photo.png) for photo in photos if isinstance(photo, Embedded)) > _MOST_EMBEDDED_BYTES:
        raise InputError(
            f"{path}: the pasted pictures take over {_MOST_EMBEDDED_BYTES >> 20} MB, too much for a workspace. "
            "Open them from files instead."
        )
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
            "corrections": {digest: correction.as_json() for digest, correction in study.corrections.items()},
        },
        "pair": {
            "model": _link_entry(pair.model),
            "origin": pair.origin and {**asdict(pair.origin), "model": _link_entry(pair.origin.model)},
            "painted_out": sorted(map(int, pair.painted_out)),
            "tuned": pair.tuned,
            "joint_method": pair.joint_method,
            "galleries": [_subject_entry(subject) for subject in pair.galleries],
            "probe": pair.probe and _subject_entry(pair.probe),
            "oracle": pair.oracle and _subject_entry(pair.oracle),
        },
    }
    write_json(path, FORMAT, VERSION, content)


def read_workspace(path: Path, check_settings: Callable[[Json], object]) -> Workspace:
    """`check_settings` raises on a study's settings that are not valid, so that the file counts as damaged."""

    def parse(content: Json) -> Workspace:
        views = {key: _typed(view, dict) for key, view in content["views"].items()}
        workspace = Workspace(_pair(content["pair"]), _study(content["study"]), _typed(content["page"], str), views)
        check_settings(workspace.study.settings)
        folder = path.parent.resolve()
        return workspace.relinked(lambda link: replace(link, path=Path(os.path.normpath(folder / link.path))))

    return read_json(path, FORMAT, VERSION, parse)


def _relative(target: Path, folder: Path) -> Path:
    target = target.absolute()
    # A symbolic link inside the folder moves with it, so it is not followed. A way out through ".." must be real.
    for inside in (folder, folder.resolve()):
        if target.is_relative_to(inside) and ".." not in target.parts:
            return target.relative_to(inside)
    try:
        return Path(os.path.relpath(target.parent.resolve() / target.name, folder.resolve()))
    except ValueError:  # Another drive, on Windows.
        return target


def _link_entry(link: SavedModel) -> Json | str | None:
    if not isinstance(link, Link):
        return link
    return {"path": link.path.as_posix(), **({"sha256": link.digest} if link.digest else {})}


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
        tuple(map(_subject, _typed(entry["galleries"], list))),
        probe,
        oracle,
        frozenset(_count(patch, 0) for patch in _typed(entry["painted_out"], list)),
        _model(entry["model"]),
        None if entry["origin"] is None else _origin(entry["origin"]),
        _typed(entry.get("tuned", SavedPair.tuned), bool),
        _typed(entry.get("joint_method", SavedPair.joint_method), str),
    )


def _origin(entry: Json) -> Origin:
    is_trial, genuine, is_folds_model = (_typed(entry[key], bool) for key in ("is_trial", "genuine", "is_folds_model"))
    return Origin(is_trial, genuine, _typed(entry["credit"], str), _model(entry["model"]), is_folds_model)


def _study(entry: Json) -> SavedStudy:
    source_kind = "score file" if _typed(entry["is_scores"], bool) else "data set"
    return SavedStudy(
        _typed(entry["settings"], dict),
        None if entry["source"] is None else _link(source_kind, entry["source"]),
        None if entry["companion"] is None else _link("companion file", entry["companion"]),
        _typed(entry["distances"], bool),
        _model(entry["model"]),
        _typed(entry["evaluated"], bool),
        {_digest(digest): Correction.from_json(each) for digest, each in entry["corrections"].items()},
    )


def _subject(entry: Json) -> SavedSubject:
    stored = _typed(entry["photo"], dict)
    photo: Link | Embedded
    if "png" in stored:
        png = base64.b64decode(stored["png"], validate=True)
        photo = Embedded(_typed(stored["name"], str), png, _typed(stored["rendered"], bool))
    else:
        photo = _link("photo", stored)
    width, height = (_count(side, 1) for side in entry["size"])
    face = None if entry["face"] is None else _face(entry["face"])
    return SavedSubject(photo, (width, height), tuple(map(_face, _typed(entry["found"], list))), face)


def _face(entry: Json) -> Face:
    face = Face(as_points(entry["points"]), float(entry["yaw"]), entry["finder"])
    if not (abs(face.array).max() <= _MOST_PIXELS_ACROSS and abs(face.yaw) <= 180):
        raise ValueError("a point or a yaw is out of range")
    if face.finder not in get_args(FinderName):
        raise ValueError("a face's finder is not known")
    return face


def _model(entry: Any) -> SavedModel:
    if isinstance(entry, str) and entry not in BUILT_IN:
        raise ValueError(f"{entry:.40} is not a built-in model")
    return entry if entry is None or isinstance(entry, str) else _link("model", entry)


def _link(kind: Any, entry: Json) -> Link:
    path = _typed(entry["path"], str)
    if not path or "\0" in path:
        raise ValueError("a path is not valid")
    return Link(kind, Path(path), _digest(entry["sha256"]) if "sha256" in entry else "")


def _digest(text: str) -> str:
    if not re.fullmatch(r"[0-9a-zA-Z]{1,128}", text):
        raise ValueError("a digest is not valid")
    return text


def _count(value: Any, least: int) -> int:
    if not least <= _typed(value, int) <= _MOST_PIXELS_ACROSS:
        raise ValueError("a size or a patch's number is out of range")
    return int(value)


def _typed(value: Any, kind: type[Value]) -> Value:
    if type(value) is not kind:
        raise TypeError(f"{value!r:.40} is not of type {kind.__name__}")
    return value
