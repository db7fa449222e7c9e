"""A small copy of matplotlib's font. Every PDF embeds a subset, and cutting it from the whole font is slow."""

import atexit
import functools
import shutil
import tempfile
from pathlib import Path

import matplotlib
from matplotlib.font_manager import fontManager

_WHOLE, _SMALL = "DejaVu Sans", "DejaVuSansLatin"
_CHARACTERS = "".join(map(chr, range(32, 256))) + "−–…₁₀"
_NAME_RECORDS = (1, 4, 6, 16)


@functools.cache
def report_fonts() -> list[str]:
    """Font names for `font.family`: the small copy, and then the whole font for any other characters."""
    from fontTools import subset  # type: ignore[import-untyped]  # It comes with matplotlib.

    options = subset.Options(glyph_names=True, notdef_outline=True, legacy_kern=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    cutter = subset.Subsetter(options)
    cutter.populate(text=_CHARACTERS)
    try:
        folder = Path(tempfile.mkdtemp(prefix="faceviz-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        with subset.load_font(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), options) as font:
            cutter.subset(font)
            for record in font["name"].names:
                if record.nameID in _NAME_RECORDS:
                    record.string = _SMALL
            font.save(folder / "font.ttf")
    except OSError:  # Some distributions keep matplotlib's fonts elsewhere.
        return [_WHOLE]
    fontManager.addfont(folder / "font.ttf")
    return [_SMALL, _WHOLE]
