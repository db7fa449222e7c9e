"""One set of tokens for the window's themes and for exports."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

# Series that are no methods borrow their colours, which every theme keeps apart for colour-blind readers.
SERIES = {"blue": "gm", "orange": "wiam", "green": "am", "purple": "joint_bayes", "pink": "wugm", "gold": "cross_pose"}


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
    methods: Mapping[str, str]
    scale: float = 1.0
    hides_settings: bool = False

    @property
    def smallest_text(self) -> int:
        """In pixels. The back row can read 18, which is the projector's body text."""
        return round(12 * self.scale) if self.hides_settings else 8

    def text_size(self, size: float) -> int:
        return max(round(size * self.scale), self.smallest_text)

    def colour(self, name: str) -> str:
        """`name` is one of the fields above, a method's key, one of SERIES, or a colour such as #RRGGBB."""
        if name.startswith("#"):
            return name
        return self.methods.get(SERIES.get(name, name)) or str(getattr(self, name))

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
    methods={
        "gm": "#0072B2",
        "am": "#009E73",
        "wiam": "#D55E00",
        "wugm": "#CC79A7",
        "igm": "#3A404C",
        "wiam_tuned": "#8C2D04",
        "joint_bayes": "#6B3FC4",
        "cross_pose": "#9C7A00",
    },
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
    methods={
        "gm": "#56B4E9",
        "am": "#2CC79B",
        "wiam": "#FF8F3F",
        "wugm": "#E79BC6",
        "igm": "#D5D9E0",
        "wiam_tuned": "#FF6B6B",
        "joint_bayes": "#B79BFF",
        "cross_pose": "#E6CF4F",
    },
)
PROJECTOR = replace(
    LIGHT, name="projector", text="#000000", muted="#363C48", line="#A9AFBB", scale=1.5, hides_settings=True
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK, PROJECTOR)}

# In the letters that both matplotlib and the window understand.
METHOD_MARKERS = {
    "gm": "o",
    "am": "s",
    "wiam": "D",
    "wugm": "^",
    "igm": "v",
    "wiam_tuned": "X",
    "joint_bayes": "p",
    "cross_pose": "*",
}
_DASHES = {
    "gm": (1, 1.3),
    "am": (2.5, 1.3),
    "wiam": (),
    "wugm": (5, 1.3, 1, 1.3),
    "igm": (6, 2.5),
    "wiam_tuned": (10, 1.3),
    "joint_bayes": (7, 1.2, 1, 1.2, 1, 1.2),
    "cross_pose": (4, 1, 4, 1, 1, 1),
}
_HOLLOW = ("am", "wugm", "igm")
# Mid tones, which read on light and on dark. The counts share no factor, so that marks repeat late.
_SPARE_COLOURS = ("#159AA8", "#D6456F", "#6F9A1E", "#8A8F9C", "#A8643C", "#6A7BE8", "#B8860B")
_SPARE_MARKERS = "h<>oD"
_SPARE_DASHES = ((4, 1.3), (3, 3), (1, 3), (9, 2))


class Mark(NamedTuple):
    """`dashes` tell curves apart in grey print. A screen has colour, and dashes only an oracle."""

    colour: str
    marker: str
    hollow: bool
    dashes: tuple[float, ...]
    is_oracle: bool


def is_oracle(method: str) -> bool:
    """IGM sees the client at the probe's pose, so it is a bound and no real system."""
    return method.split("_")[0] == "igm"


def mark_of(theme: Theme, method: str, methods: Iterable[str]) -> Mark:
    """A method that the theme does not know takes a spare mark, by its place among `methods`."""
    methods, oracle = list(methods), is_oracle(method)
    like = "igm" if oracle and "igm" not in methods else method
    if like in theme.methods:
        return Mark(theme.methods[like], METHOD_MARKERS[like], like in _HOLLOW, _DASHES[like], oracle)
    place = [key for key in methods if key not in theme.methods].index(method)
    return Mark(
        _SPARE_COLOURS[place % len(_SPARE_COLOURS)],
        _SPARE_MARKERS[place % len(_SPARE_MARKERS)],
        len(methods) > 1,
        _SPARE_DASHES[place % len(_SPARE_DASHES)],
        oracle,
    )
