import csv
import unicodedata

import pytest

from faceviz import InputError
from faceviz.storage.tables.records import read_table, resolve_path, write_table
from tests.storage.readers import workbook

CLEAN = "gallery,probe\nZoë 1.jpg,007.jpg\n"


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace(",", delimiter).encode() for delimiter in (";", "\t", ", ")),
        *(CLEAN.replace("\n", ending).encode() for ending in ("\r\n", "\r", ",,\n", "\n\n,\n")),
        ("My pairs, spring\n\n" + CLEAN).encode(),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
        '" Probe ","GALLERY"\n"007.jpg","Zoë 1.jpg"'.encode(),
        pytest.param(
            workbook([["Notes"]], [[], [None, "gallery", "probe"], [None, "Zoë 1.jpg", "007.jpg"]]), id="xlsx"
        ),
    ],
)
def test_the_ways_people_save_a_table_read_as_the_clean_one(tmp_path, data):
    (tmp_path / "t.csv").write_bytes(data)
    (row,) = read_table(tmp_path / "t.csv", ("gallery", "probe")).rows
    assert (row.cells, row.fault) == ({"gallery": "Zoë 1.jpg", "probe": "007.jpg"}, None)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no header row"),
        (b"a.jpg,b.jpg\n", "no header row.*gallery,probe"),
        (b"gallery,probe,Probe\n", "names a column twice"),
        pytest.param(workbook(*[[["gallery", "probe"]] * 20] * 2), "several sheets", id="two sheets"),
        pytest.param(workbook([[None] * 16_000 + [1]] + [[1]] * 2000), "cells on one sheet", id="sparse"),
        (b"gallery,probe\na.jpg,b.j\0\0\0", "damaged"),
        (b"PK\x03\x04rest of a workbook", "Save it as CSV"),
        (b'gallery,probe\n"a.jpg,b.jpg\nc.jpg,d.jpg\n', "line 2 is not CSV"),
    ],
)
def test_a_table_that_cannot_be_understood_is_refused(tmp_path, data, cause):
    (tmp_path / "t.csv").write_bytes(data)
    with pytest.raises(InputError, match=rf"t\.csv: .*{cause}"):
        read_table(tmp_path / "t.csv", ("gallery", "probe"))


def test_a_row_with_too_many_cells_is_not_trusted(tmp_path):
    (tmp_path / "t.csv").write_text("gallery,probe\nSmith, J.jpg,b.jpg\n")
    assert "line 2 has more cells" in read_table(tmp_path / "t.csv", ("gallery", "probe")).rows[0].fault


def test_paths_from_other_systems_resolve(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "Zoë.jpg").touch()
    assert resolve_path(tmp_path, unicodedata.normalize("NFD", "a\\Zoë.jpg")).exists()


def test_text_that_looks_like_a_formula_stays_text(tmp_path):
    write_table(tmp_path / "t.csv", ["=name"], [["=1+1", "@x", "\t=1", "-1", -0.5, None]])
    with (tmp_path / "t.csv").open() as file:
        assert list(csv.reader(file)) == [["'=name"], ["'=1+1", "'@x", "'\t=1", "-1", "-0.5", ""]]
