"""`DataSet` and its entries: what a data set is read into, whatever its layout."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.face import Points
from faceviz.storage.tables.cells import plain_name, some

UNUSED = "are not used, unless you group by one:"


class Skipped(NamedTuple):
    path: str
    reason: str


@dataclass(frozen=True)
class Entry:
    """An entry is one photo, or one row of embeddings, which has no path.

    `name` is unique in its set, and stays the same when the set is moved. `yaw` and `points` are None unless the set
    gives them. `series` numbers a person's sittings from 0, and the gallery comes from the earliest. A `spare` photo
    is never a probe: it can be the gallery, or IGM's second photo. `columns` are a table's other cells, by their
    column's name.
    """

    name: str
    path: Path | None
    person: str
    yaw: float | None = None
    series: int = 0
    spare: bool = False
    points: Points | None = None
    columns: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, eq=False)
class DataSet:
    """A data set's entries. `layout` is a title for the user, and `reading` says what a table's columns were taken for.

    `account` counts the lines of that `table` by kind, and `unused` names its columns that serve only to group by.
    If the entries come two by two and nobody is named, `pairs` says of each two whether they are of one person.

    `embeddings` (entries, d) stands in for photos.
    With `sign_from_faces`, entries of one yaw are turned the same way, but which way must be read from the faces.
    `protocol` is the one that the set is known for. With `central_faces`, the named person is the face nearest the
    centre, and not the largest. `trains_built_in` marks the sets that the built-in models learned from.
    """

    source: Path
    layout: str
    entries: tuple[Entry, ...]
    skipped: tuple[Skipped, ...] = ()
    warnings: tuple[str, ...] = ()
    embeddings: Floats | None = None
    sign_from_faces: bool = False
    protocol: str = "halves"
    central_faces: bool = False
    trains_built_in: bool = False
    reading: str = ""
    table: str = ""
    account: str = ""
    unused: tuple[str, ...] = ()
    pairs: tuple[bool, ...] = ()

    def unused_warnings(self, grouped_by: str = "") -> list[str]:
        names = [name for name in self.unused if name != plain_name(grouped_by)]
        return [f"These columns of {self.table} {UNUSED} {some(names)}."] if names else []

    @property
    def understood(self) -> str:
        people = len({entry.person for entry in self.entries})
        counts = f"{len(self.entries):,} {'photos' if self.embeddings is None else 'rows'} of {people:,} people"
        return (
            f"Read as: {self.layout}{', with ' * bool(self.reading)}{self.reading}; {counts}. {self.account}".rstrip()
        )
