"""Fonts for whatever script a lesson is written in: matplotlib's DejaVu Sans and STIX, and then this computer's own."""

import contextlib
import functools
import itertools
import re
import unicodedata
from dataclasses import dataclass
from html import escape

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFError, TTFont

FONT, BOLD = "DejaVu Sans", "DejaVu Sans bold"
_MATHEMATICS = "STIXGeneral"

# Letters that must be reordered or joined, which ReportLab does not do: Hebrew and Arabic to Sinhala, Tibetan,
# Burmese and Khmer.
_SHAPED = re.compile("[\u0590-\u0dff\u0f00-\u109f\u1780-\u17ff]")
_MOST_LISTED = 8


@dataclass(frozen=True)
class Fonts:
    """`spares` names another font for each character that DejaVu Sans lacks, and `missing` are those with none."""

    spares: dict[str, str]
    missing: tuple[str, ...]
    needs_shaping: bool

    @property
    def families(self) -> list[str]:
        return [FONT, *dict.fromkeys(self.spares.values())]

    @property
    def warnings(self) -> list[str]:
        listed = ", ".join(f"{sign} (U+{ord(sign):04X})" for sign in self.missing[:_MOST_LISTED])
        lacking = f"No font here has {listed}{', …' * (len(self.missing) > _MOST_LISTED)}, so they print as boxes."
        return [
            *[f"{lacking} Install a TrueType font that has them, or reword."] * bool(self.missing),
            *[
                "Letters of right-to-left and Indic scripts print unjoined and may be out of order. "
                "Show those steps in the window instead."
            ]
            * self.needs_shaping,
        ]

    def marked(self, text: str) -> str:
        """Plain text for a ReportLab paragraph, in which nothing of it is markup."""
        runs = ((font, escape("".join(run))) for font, run in itertools.groupby(text, self.spares.get))
        return "".join(f'<font name="{escape(font)}">{run}</font>' if font else run for font, run in runs)


def fonts_for(text: str) -> Fonts:
    known = _register_dejavu()
    wanted = {sign for sign in text if ord(sign) not in known and unicodedata.category(sign)[0] not in "CZ"}
    spares: dict[str, str] = {}
    for path in (font_manager.findfont(_MATHEMATICS), *sorted(font_manager.findSystemFonts())) if wanted else ():
        # ReportLab embeds only TrueType outlines, and only where the font's licence allows it.
        with contextlib.suppress(OSError, RuntimeError, TTFError):
            face = FT2Font(path)
            found = {sign for sign in wanted - spares.keys() if face.get_char_index(ord(sign))}
            if found and face.style_name in ("Regular", "Book", "Normal", "Medium"):
                pdfmetrics.registerFont(TTFont(name := face.family_name, path))
                pdfmetrics.registerFontFamily(name, name, name, name, name)
                # As its own bold too, or matplotlib would complain that there is none.
                font_manager.fontManager.ttflist += [
                    font_manager.FontEntry(path, name=name, weight=w, size="scalable") for w in (400, 700)
                ]
                spares |= dict.fromkeys(found, name)
    return Fonts(spares, tuple(sorted(wanted - spares.keys())), bool(_SHAPED.search(text)))


@functools.cache
def _register_dejavu() -> frozenset[int]:
    """Register the four faces, and return the characters that the upright one has."""
    names = FONT, BOLD, f"{FONT} italic", f"{FONT} bold italic"
    for name, (style, weight) in zip(names, itertools.product(("normal", "oblique"), ("normal", "bold")), strict=True):
        path = font_manager.findfont(font_manager.FontProperties(family=FONT, style=style, weight=weight))  # type: ignore[arg-type]
        pdfmetrics.registerFont(TTFont(name, str(path)))
    pdfmetrics.registerFontFamily(FONT, *names)
    return frozenset(pdfmetrics.getFont(FONT).face.charToGlyph)
