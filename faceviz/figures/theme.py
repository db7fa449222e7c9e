"""The colours, text sizes and method marks that the window's themes and the exported figures share."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from faceviz.engine.methods.base import Style
from faceviz.engine.methods.registry import LABELS, is_oracle, label_of

# For light and for dark themes. Colour-blind readers can tell these apart.
PALETTE = {
    "blue": ("#0072B2", "#56B4E9"),
    "green": ("#009E73", "#2CC79B"),
    "orange": ("#D55E00", "#FF8F3F"),
    "pink": ("#CC79A7", "#E79BC6"),
    "slate": ("#3A404C", "#D5D9E0"),
    "rust": ("#8C2D04", "#FF6B6B"),
    "purple": ("#6B3FC4", "#B79BFF"),
    "gold": ("#9C7A00", "#E6CF4F"),
    "teal": ("#00646E", "#4FD8E0"),
    "olive": ("#4F7A00", "#A5D64C"),
    "plum": ("#9B1F6E", "#F27BC4"),
}


@dataclass(frozen=True)
class Theme:
    name: str
    background: str
    card: str
    well: str
    line: str
    text: str
    muted: str
    accent: str
    same: str
    different: str
    warning: str
    genuine: str
    impostor: str
    scale: float = 1.0
    hides_settings: bool = False

    @property
    def smallest_text(self) -> int:
        """The smallest text size in pixels. The back row can read 18, which is the projector's body text."""
        return round(12 * self.scale) if self.hides_settings else 8

    def text_size(self, size: float) -> int:
        return max(round(size * self.scale), self.smallest_text)

    def colour(self, name: str) -> str:
        """The colour for one of the fields above, a method's key, a name in PALETTE, or a colour such as #RRGGBB."""
        if name.startswith("#"):
            return name
        if name in PALETTE:
            return PALETTE[name][self.name == "dark"]
        return mark_of(self, name, LABELS).colour if name in LABELS else str(getattr(self, name))

    def verdict_colour(self, verdict: str | None) -> str:
        return {"same": self.same, "different": self.different}.get(verdict or "", self.muted)


LIGHT = Theme(
    name="light",
    background="#F1F2F5",
    card="#FFFFFF",
    well="#F1F2F5",
    line="#D9DCE3",
    text="#1B1F27",
    muted="#5E6675",
    accent="#2456C9",
    same="#2052CF",
    different="#C0271B",
    warning="#8A5700",
    genuine="#5B83E3",
    impostor="#9096A3",
)
DARK = Theme(
    name="dark",
    background="#131519",
    card="#1E2127",
    well="#292D35",
    line="#393E49",
    text="#ECEEF2",
    muted="#A0A7B4",
    accent="#86A9FF",
    same="#86A9FF",
    different="#FF8A7A",
    warning="#F0C060",
    genuine="#7298F2",
    impostor="#8B919D",
)
PROJECTOR = replace(
    LIGHT, name="projector", text="#000000", muted="#363C48", line="#A9AFBB", scale=1.5, hides_settings=True
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK, PROJECTOR)}

# Colours (for light and dark), markers and dashes for methods with no style. Coprime counts give most combinations.
_SPARES = (
    ("#159AA8", "#D6456F", "#6F9A1E", "#8A8F9C", "#A8643C", "#6A7BE8", "#B8860B"),
    "<>hoD",
    ((4, 1.3), (3, 3), (1, 3), (9, 2)),
)


class Mark(NamedTuple):
    """How a method is drawn. `dashes` tell curves apart in grey print; on screen, only an oracle is dashed."""

    colour: str
    marker: str
    hollow: bool
    dashes: tuple[float, ...]
    is_oracle: bool


def mark_of(theme: Theme, method: str, methods: Iterable[str] = ()) -> Mark:
    """A method's mark. One with no style takes a spare: by its place in the registry, or else among `methods`."""
    methods, label = list(methods), label_of(method)
    if label and label.style and (label.key == method or label.key not in methods):
        style = label.style
    else:
        plain = [key for key, each in LABELS.items() if not each.style] + [key for key in methods if key not in LABELS]
        place = plain.index(method)
        style = Style(*(each[place % len(each)] for each in _SPARES), hollow=len(methods) > 1)  # type: ignore[arg-type,misc]
    return Mark(theme.colour(style.colour), style.marker, style.hollow, style.dashes, is_oracle(method))
