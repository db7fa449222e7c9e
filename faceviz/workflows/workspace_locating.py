"""Finding again the files that a workspace links to."""

import glob
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from faceviz.storage import locations
from faceviz.storage.data_sets import london
from faceviz.storage.workspaces.attachments import digest_of
from faceviz.storage.workspaces.contents import Link, Workspace
from faceviz.workflows.workspace import library_name


def missing_links(workspace: Workspace) -> list[Link]:
    return [link for link in workspace.links if not _is_there(link)]


def locate(workspace: Workspace, ask: Callable[[list[Link]], Path | None]) -> Workspace:
    """`ask` is given all that is still missing, and answers where the first is, or None to go on without it."""
    moved: dict[Link, Path] = {}
    declined: list[Link] = []
    missing = missing_links(workspace)
    while True:
        for link in missing:
            if link not in moved and (place := next((at for at in _guesses(link, moved) if _fits(link, at)), None)):
                moved[link] = place
        unanswered = [link for link in missing if link not in moved and link not in declined]
        if not unanswered:
            return workspace.relinked(lambda link: replace(link, path=moved.get(link, link.path)))
        if answer := ask(unanswered):
            moved[unanswered[0]] = answer.absolute()
        else:
            declined.append(unanswered[0])


def _is_there(link: Link) -> bool:
    exists = os.path.exists if link.kind == "data set" else os.path.isfile
    return exists(link.path) or (link.kind == "model" and library_name(link) is not None)


def _guesses(link: Link, moved: dict[Link, Path]) -> Iterator[Path]:
    """Where it would be had it moved as another did, or into the same folder."""
    for other, place in moved.items():
        for old, new in zip((other.path, *other.path.parents), (place, *place.parents), strict=False):
            if link.path.is_relative_to(old):
                yield new / link.path.relative_to(old)
                break
        yield place.parent / link.path.name
    if link.kind == "photo":  # An example's, which each machine installs in a place of its own.
        view = london.london_view(locations.london_path(), glob.escape(link.path.parent.name) or "?")
        yield from (path for path in view if path.name == link.path.name)


def _fits(link: Link, place: Path) -> bool:
    """A guess is never taken on trust: the content must match, or for what has no digest, the name."""
    if link.digest:
        return digest_of(place) == link.digest
    return place.name == link.path.name and _is_there(replace(link, path=place))
