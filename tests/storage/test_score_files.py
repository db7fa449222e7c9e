import numpy as np
import pytest

from faceviz.errors import InputError
from faceviz.storage import score_files
from faceviz.storage.score_files import read_scores

TRIALS = [("007", "007", 0.9), ("007", "7", 0.5), ("7", "7", -0.8), ("7", "b", 0.25), ("b", "b", np.nan)]
LAYOUTS = {
    "four": (None, lambda c, r, s: [c, r, "probe.png", s]),
    "five": (None, lambda c, r, s: [c, "model", r, "probe.png", s]),
    "two": (None, lambda c, r, s: [1 if c == r else -1, s]),
    "bob": (["probe_subject_id", "score", "bio_ref_subject_id", "age"], lambda c, r, s: [r, s, c, 30]),
    "labels": (["label", "score"], lambda c, r, s: [int(c == r), s]),
}
SAVINGS = {
    "clean": lambda text: text.encode(),
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16 and tabs": lambda text: text.replace(",", "\t").encode("utf-16"),
    "blanks": lambda text: text.replace(",", "  ").replace("\n", " \n\n").encode(),
    "spaced commas": lambda text: text.replace(",", " , ").encode(),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ",").encode(),
    "quotes": lambda text: ('"' + text.strip().replace(",", '","').replace("\n", '"\n"') + '"').encode(),
    "comments": lambda text: ("# by café\n" + text.replace("\n", "\n# 1,0.3\n")).encode("cp1252"),
    "header case": lambda text: text.replace("score", "Score").replace("label", "LABEL").encode(),
    "empty rows and columns": lambda text: (text.replace("\n", ",,\n") + ",,,\n").encode(),
}


def saved(tmp_path, content, name="scores.txt"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_however_it_is_saved(tmp_path, layout, saving):
    header, cells = LAYOUTS[layout]
    rows = [header] * bool(header) + [cells(*trial) for trial in TRIALS]
    read = read_scores(saved(tmp_path, SAVINGS[saving]("".join(",".join(map(str, row)) + "\n" for row in rows))))
    np.testing.assert_array_equal(read.scores, [score for *_, score in TRIALS])
    assert read.genuine.tolist() == [True, False, True, False, True]
    assert read.warnings == ()
    if layout in ("two", "labels"):
        assert read.claimed is None
    else:
        assert [(read.people[c], read.people[r]) for c, r in zip(read.claimed, read.real, strict=True)] == [
            trial[:2] for trial in TRIALS
        ]


def test_a_title_a_repeated_header_and_empty_scores(tmp_path):
    read = read_scores(saved(tmp_path, "Run 3\n\nlabel,score\n1.0,\nTRUE,2\nlabel,score\n0,#N/A\n-1,−1e-2\n"))
    np.testing.assert_array_equal(read.scores, [np.nan, 2, np.nan, -0.01])
    assert read.genuine.tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    "text",
    [
        "0.5\n\n1.5\nnan\n",
        "a b 0.5\nmy photo.png b 1.5\nc nan",
        "a,b,0.5\na,c,1.5\na,d,\n",
        "Genuine scores\n0,5\n1,5\n#N/A\n",
        "score;photo\n0,5;1\n1,5;2\n;3\n",
        "a b,0.5\na c,1.5\na d,nan\n",
        "1,0.5\n2,1.5\n3,nan\n",
    ],
)
def test_two_lists_with_the_score_last(tmp_path, text):
    read = read_scores(saved(tmp_path, text), saved(tmp_path, "-1\n", "impostors.txt"))
    np.testing.assert_array_equal(read.scores, [0.5, 1.5, np.nan, -1])
    assert read.genuine.tolist() == [True, True, True, False]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("label,score\n1,0.5\n\n0,high\n", "line 4 has 'high'"),
        ("label,score\n1,0.5\n2,0.1\n", "line 3 has the label '2'"),
        ("label,score\n1,0,5\n", "line 2 has 3 columns"),
        ("a a p 1\na b p 2\na b 3\n", "line 3 has 3 columns"),
        ("oops\n1 1\n-1 2\n", "line 1 has 1 column"),
        ("claimed,real,score\n,a,1\n", "line 2 lacks a person"),
        ('claimed,real,score\n"a,a,1\nb",a,2\n', "line 2 is not CSV"),
        ("claimed,real,label,score\na,b,1,2\n", "contradicts"),
        ("label;score\n1;1,234\n0;999.5\n", "line 2 has a comma"),
        ("label,score,Score\n1,2,3\n", "twice"),
        ("0.5\n0.7\n", "impostor scores too"),
        ("\n# nothing\n", "holds no scores"),
        (b"PK\x03\x04\0\0", "not a text file"),
    ],
)
def test_faults_are_named(tmp_path, text, said):
    with pytest.raises(InputError, match=f"scores.txt.*{said}"):
        read_scores(saved(tmp_path, text))


def test_doubtful_readings_warn(tmp_path):
    assert "line 2 looks like a trial" in read_scores(saved(tmp_path, "a a p 1\n#12 a p 0\n")).warnings[0]
    assert "'ann' and 'Ann'" in read_scores(saved(tmp_path, "ann Ann p 1\n")).warnings[0]
    assert "decimal mark" in read_scores(*[saved(tmp_path, "17,93\n")] * 2).warnings[0]


def test_blocks_keep_every_line_and_its_number(tmp_path, monkeypatch):
    monkeypatch.setattr(score_files, "_BLOCK_CHARACTERS", 64)
    text = "label,score\n" + "".join(f"{n % 2},{n}\n" + "# note\n" * (n % 50 == 0) for n in range(200))
    assert read_scores(saved(tmp_path, text)).scores.tolist() == list(range(200))
    with pytest.raises(InputError, match="line 206 "):
        read_scores(saved(tmp_path, text + "1,x\n"))
