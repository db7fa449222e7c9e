"""The user's own choice of a table's columns, which takes the place of the reader's."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from faceviz.errors import NoLabelsError
from faceviz.storage.data_sets.cells import plain_name, some

NO_LABEL = "none"


class Columns(NamedTuple):
    """Each goes by its name, or its number from 1. `values` are scores or dimensions, and `label` may be NO_LABEL."""

    values: tuple[str, ...] = ()
    label: str | None = None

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


AUTOMATIC = Columns()
