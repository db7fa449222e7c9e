"""A setting, declared once. Its flag, its keyword, its control in the window and its checks follow from that."""

import re
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from faceviz.errors import InputError


@dataclass(frozen=True)
class Setting:
    """A choice that the user makes before training. It has the type of its `default`.

    A number lies between `least` and `most`, and the window moves it by `step`. A text is one of the `choices`, if
    there are any. A tuple holds several such texts or numbers.
    """

    name: str
    default: Any
    help: str
    _: KW_ONLY
    least: float = 0
    most: float = 1_000_000
    step: float = 1
    choices: tuple[str, ...] = ()
    title: str = ""

    @property
    def label(self) -> str:
        return self.title or self.name.replace("_", " ").capitalize()

    def checked(self, value: Any) -> Any:
        """The value in the setting's own type. A list may be typed, as "sift,lbp" or "0, 45"."""
        if isinstance(self.default, tuple):
            return self._checked_list(value)
        # A sweep over np.arange gives NumPy's numbers.
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(self.default, bool):
            return self._require(isinstance(value, bool), value, "give True or False")
        if isinstance(self.default, str):
            return self._checked_text(value)
        return self._checked_number(value, type(self.default))

    def _checked_list(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, str):
            words = value.lower().replace(",", " ").split()
            value = numbers_in(value, self.name) if not self.choices else [] if words == ["none"] else words
        elif not self.choices:
            value = np.ravel(value).tolist()
        self._require(isinstance(value, list | tuple), value, "give a list, which may be empty")
        return tuple(self._checked_text(each) if self.choices else self._checked_number(each, None) for each in value)

    def _checked_text(self, value: Any) -> Any:
        self._require(isinstance(value, str), value, "give a name")
        remedy = f"is not known. Choose from {', '.join(self.choices)}"
        return self._require(not self.choices or value in self.choices, value, remedy)

    def _checked_number(self, value: Any, kind: type | None) -> Any:
        is_number = isinstance(value, int if kind is int else int | float) and not isinstance(value, bool)
        remedy = f"give a {'whole ' * (kind is int)}number from {self.least:.10g} to {self.most:.10g}"
        self._require(is_number and self.least <= value <= self.most, value, remedy)
        # 16 and 16.0 are one setting, and share what is in the cache.
        return kind(value) if kind else value

    def _require(self, holds: bool, value: Any, remedy: str) -> Any:
        if not holds:
            shown = repr(value) if isinstance(value, str) and not self.choices else str(value)
            raise InputError(f"{self.name.replace('_', ' ')} {shown:.60}: {remedy}.")
        return value


def numbers_in(text: str, name: str) -> tuple[float, ...]:
    """A typed list such as "4, 8, 16". Whole numbers come as integers."""
    try:
        values = [float(word) for word in re.split(r"[,;\s°]+", text) if word]
    except ValueError as error:
        raise InputError(f"{name} {text}: give numbers with commas between them, such as 0,45,90.") from error
    return tuple(dict.fromkeys(int(value) if value.is_integer() else value for value in values))
