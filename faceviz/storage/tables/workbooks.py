"""An `.xlsx` workbook's table as tab-separated text, with a line for each row."""

import csv
import datetime
import io
import itertools
import warnings
import zipfile
from pathlib import Path
from typing import Any

from faceviz.errors import InputError
from faceviz.storage.array_files import unpacked_size

MAX_UNPACKED_BYTES = 2**28
MAX_CELLS = 2**24

_MOST_ROWS = 2**20  # Excel's own limit.
_MOST_ROWS_OF_NOTES = 10


def workbook_text(path: Path, data: bytes) -> str:
    """The table is the longest visible sheet. Short ones beside it are taken for notes."""
    import openpyxl

    try:
        if unpacked_size(zipfile.ZipFile(io.BytesIO(data))) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path}: unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions, which do not matter here.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = {sheet.title: _rows(path, sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except InputError:
        raise
    except Exception as error:  # The library raises all sorts on damaged data.
        raise InputError(f"{path}: is not a text file or an intact .xlsx. Save it as CSV, or unpack it.") from error
    lengths = {title: sum(map(any, rows)) for title, rows in sheets.items()}
    least = max(min(max(lengths.values(), default=0), _MOST_ROWS_OF_NOTES + 1), 1)
    tables = [title for title, length in lengths.items() if length >= least]
    if tables[1:]:
        raise InputError(f"{path}: has tables on several sheets ({', '.join(tables)}). Save each as a file of its own.")
    rows, text = sheets[tables[0]] if tables else [], io.StringIO()
    width = max(map(len, rows), default=0)
    # A table may start further right than column A.
    left = min((next(at for at, cell in enumerate(row) if cell) for row in rows if any(row)), default=0)
    padded = ((row + [""] * (width - len(row)))[left:] if any(row) else [] for row in rows)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(padded)
    return text.getvalue()


def _rows(path: Path, sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    rows, width, filled = [], 0, 0
    for values in itertools.islice(sheet.iter_rows(values_only=True), _MOST_ROWS):
        width, filled = max(width, len(values)), filled + bool(values)
        if width * filled > MAX_CELLS:
            raise InputError(f"{path}: has over {MAX_CELLS:,} cells on one sheet. Save it as CSV.")
        rows.append([_text(value) for value in values])
    return rows


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else str(value).replace("\r", "").replace("\n", " ")
