"""The user's own choice of a table's columns, which takes the place of the reader's."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from faceviz.errors import NoLabelsError
from faceviz.storage.tables.cells import plain_name, some

NO_LABEL = "none"
_GROUP_COLUMNS = (
    ("{}",),
    *((f"{gallery}_{{}}", "probe_{}") for gallery in ("bio_ref", "gallery", "reference")),
    *((f"{{}}{first}", f"{{}}{second}") for first, second in (("1", "2"), ("_1", "_2"), ("_a", "_b"))),
)


class Columns(NamedTuple):
    """The chosen columns, by name or by number from 1. `values` are scores or dimensions; `label` may be NO_LABEL.

    `group` is what a score file's errors are counted by.
    """

    values: tuple[str, ...] = ()
    label: str | None = None
    group: str = ""

    @property
    def has_no_label(self) -> bool:
        return (self.label or "").lower() == NO_LABEL

    def places(self, path: Path, header: Sequence[str], width: int) -> tuple[tuple[int, ...], int | None]:
        """Return the places of the values and of the label, from 0."""
        names = [plain_name(cell) for cell in header]

        def place(name: str) -> int:
            if name in header or plain_name(name) in names:
                return header.index(name) if name in header else names.index(plain_name(name))
            if name.isdecimal() and len(name) < 9 and 0 < int(name) <= width:
                return int(name) - 1
            known = f", or one of {some([*filter(None, header)], 20)}" if header else ""
            raise NoLabelsError(f"{path}: has no column {name!r}. Give a number from 1 to {width}{known}.")

        values = tuple(dict.fromkeys(map(place, self.values)))
        label = place(self.label) if self.label and not self.has_no_label else None
        if label in values:
            raise NoLabelsError(f"{path}: column {self.label} is chosen twice, once as the label. Choose another.")
        return values, label

    def group_places(self, header: Sequence[str]) -> tuple[int, ...]:
        """The place of the group's column, or of one for each side, such as bob's `bio_ref_race` and `probe_race`."""
        names, group = [plain_name(cell) for cell in header], plain_name(self.group)
        spellings = ([side.format(group) for side in sides] for sides in _GROUP_COLUMNS) if group else ()
        return next((tuple(map(names.index, each)) for each in spellings if {*each} <= {*names}), ())


AUTOMATIC = Columns()
