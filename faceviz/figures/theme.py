"""One set of tokens for the window's themes and for exports."""

from collections.abc import Mapping
from dataclasses import dataclass, replace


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
        "joint_bayes": "#6B3FC4",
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
        "joint_bayes": "#B79BFF",
    },
)
PROJECTOR = replace(
    LIGHT, name="projector", text="#000000", muted="#363C48", line="#A9AFBB", scale=1.5, hides_settings=True
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK, PROJECTOR)}

# In the letters that both matplotlib and the window understand.
METHOD_MARKERS = {"gm": "o", "am": "s", "wiam": "D", "wugm": "^", "igm": "v", "joint_bayes": "p"}
