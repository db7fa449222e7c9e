"""A workspace as JSON, with paths relative to its file."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from faceviz.engine.schemas import Digest, Json, as_json, checked
from faceviz.errors import InputError
from faceviz.storage.json_files import MAX_BYTES, read_json, write_json
from faceviz.storage.models.library import BUILT_IN
from faceviz.storage.relative_paths import restored_path, stored_path
from faceviz.storage.workspaces.attachments import stated_pixels
from faceviz.storage.workspaces.contents import Embedded, Link, LinkKind, SavedPair, Workspace

FORMAT, VERSION = "faceviz-workspace", 1
SUFFIX = ".faceviz"

MOST_EMBEDDED_MEGAPIXELS = 250
MOST_EMBEDDED_BYTES = MAX_BYTES * 2 // 3  # Base 64 adds a third, and the rest needs room too.


class _LinkEntry(TypedDict):
    path: str
    sha256: NotRequired[Digest]


def is_workspace(path: Path) -> bool:
    """Whether a file is a workspace, by its suffix or else by its first lines."""
    if path.suffix.lower() == SUFFIX:
        return True
    if os.path.isfile(path):  # noqa: PTH113 (never raises)
        with contextlib.suppress(OSError), path.open("rb") as file:
            return FORMAT.encode() in file.read(200)
    return False


def write_workspace(path: Path, workspace: Workspace) -> None:
    _check_embedded(path, workspace.pair)
    content = as_json(workspace.mapped(lambda value, _: _link_entry(value, path)))
    pair, study, source = content["pair"], content["study"], workspace.study.source
    study["is_scores"] = bool(source and source.kind == "score file")
    pair["painted_out"].sort()
    # What is long comes last, so that a person can read the file.
    _move_last(content, "study", "runs", "pair")
    _move_last(study, "companion", "distances", "model", "settings", "evaluated", "corrections")
    _move_last(pair, "painted_out", "tuned", "joint_method")
    _move_last(pair, "galleries", "probe", "oracle", "against", "against_is_genuine")
    for subject in filter(None, (*pair["galleries"], pair["probe"], pair["oracle"], pair["against"])):
        _move_last(subject, "found", "photo")
    write_json(path, FORMAT, VERSION, content)


def read_workspace(path: Path, check_settings: Callable[[Json], object]) -> Workspace:
    """Read a workspace. `check_settings` raises on a study's invalid settings, and the file then counts as damaged."""

    def parse(content: Json) -> Workspace:
        workspace, is_scores = checked(content, Workspace), checked(content["study"]["is_scores"], bool)
        for each in (workspace.study, *(run.study for run in workspace.runs.runs)):
            check_settings(each.settings)
        if not {*workspace.runs.shown} <= {*range(len(workspace.runs.runs))}:
            raise ValueError("it shows a run that it does not have")
        workspace = workspace.mapped(lambda entry, kind: _link(entry, kind, path))
        if is_scores and (source := workspace.study.source):
            return replace(workspace, study=replace(workspace.study, source=replace(source, kind="score file")))
        return workspace

    workspace = read_json(path, FORMAT, VERSION, parse)
    _check_embedded(path, workspace.pair)
    return workspace


def _check_embedded(path: Path, pair: SavedPair) -> None:
    photos = [subject.photo for subject in (*pair.galleries, pair.probe, pair.against, pair.oracle) if subject]
    pngs = [photo.png for photo in photos if isinstance(photo, Embedded)]
    pixels = sum(map(stated_pixels, pngs))
    if sum(map(len, pngs)) > MOST_EMBEDDED_BYTES or pixels > MOST_EMBEDDED_MEGAPIXELS * 10**6:
        raise InputError(
            f"{path}: its pasted pictures take over {MOST_EMBEDDED_BYTES >> 20} MB or {MOST_EMBEDDED_MEGAPIXELS} "
            "megapixels, too much for a workspace. Open them from files instead."
        )


def _move_last(entry: Json, *keys: str) -> None:
    for key in keys:
        entry[key] = entry.pop(key)


def _link_entry(value: Link | Embedded | str | None, file: Path) -> Json | str | None:
    if isinstance(value, Link):
        return {"path": stored_path(value.path, file), **({"sha256": value.digest} if value.digest else {})}
    if isinstance(value, Embedded):
        return {"name": value.name, "rendered": value.rendered, "png": value.png}
    return value


def _link(entry: Any, kind: LinkKind, file: Path) -> Link | Embedded | str | None:
    if kind == "photo" and "png" in checked(entry, dict):
        return checked(entry, Embedded)
    if kind == "model" and isinstance(entry, str):
        if entry not in BUILT_IN:
            raise ValueError(f"{entry:.40} is not a built-in model")
        return entry
    if entry is None:
        return None
    link = checked(entry, _LinkEntry)
    return Link(kind, restored_path(link["path"], file), link.get("sha256", ""))
