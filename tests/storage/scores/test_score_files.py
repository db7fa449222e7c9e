import numpy as np
import pytest

from faceviz.errors import InputError
from faceviz.storage.scores.files import read_scores
from faceviz.storage.tables import text_files
from faceviz.storage.tables.chosen_columns import Columns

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


def only(read):
    (scores,) = read.scores.values()
    return scores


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
    np.testing.assert_array_equal(only(read), [score for *_, score in TRIALS])
    assert read.genuine.tolist() == [True, False, True, False, True]
    assert read.warnings == ()
    if layout in ("two", "labels"):
        assert read.people == ()
    else:
        assert list(zip(*(column.cells() for column in read.people), strict=True)) == [trial[:2] for trial in TRIALS]


def test_a_title_a_repeated_header_and_empty_scores(tmp_path):
    read = read_scores(saved(tmp_path, "Run 3\n\nlabel,score\n1.0,\nTRUE,2\nlabel,score\n0,#N/A\n-1,−1e-2\n"))
    np.testing.assert_array_equal(only(read), [np.nan, 2, np.nan, -0.01])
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
        "Scores\na 0.5\nb 1.5\nc nan\n",
        "1,0.5\n2,1.5\n3,nan\n",
    ],
)
def test_two_lists_with_the_score_last(tmp_path, text):
    read = read_scores(saved(tmp_path, text), saved(tmp_path, "-1\n", "impostors.txt"))
    np.testing.assert_array_equal(only(read), [0.5, 1.5, np.nan, -1])
    assert read.genuine.tolist() == [True, True, True, False]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("label,score\n1,0.5\n\n0,high\n", "line 4 has 'high'"),
        ("label,score\n1,0.5\n2,0.1\n", "line 3 has the label '2'"),
        ("label,score\n1,0,5\n", "line 2 has 3 columns"),
        ("a a p 1\na b p 2\na b 3\n", "line 3 has 3 columns"),
        ("1 1\noops\n-1 2\n1 3\n", "line 2 has 1 column"),
        ("claimed,real,score\n,a,1\n", "line 2 lacks a person"),
        ('claimed,real,score\n"a,a,1\nb",a,2\n', "line 2 lacks a person's name, or has a stray quote"),
        ("claimed,real,label,score\na,b,1,2\n", "contradicts"),
        ("label;score\n1;1,234\n0;999.5\n", "line 2 has a comma"),
        ("label,score,Score\n1,2,3\n", "twice"),
        ("0.5 1 0\n0.7 0 1\n", "any of the columns 2, 3.*--label-column"),
        ("a b 0.5\nc d 0.7\n", "--trials"),
        ("gallery,probe,verified,distance\na,b,True,0.5\nc,d,False,0.7\n", "fits no score format"),
        ("0.5\n0.7\n", "impostor scores too"),
        ("\n# nothing\n", "holds no scores"),
        (b"PK\x03\x04\0\0", "not a text file"),
    ],
)
def test_faults_are_named(tmp_path, text, said):
    with pytest.raises(InputError, match=f"scores.txt.*{said}"):
        read_scores(saved(tmp_path, text))


def test_doubtful_readings_warn(tmp_path):
    assert "line 2 looks like a record" in read_scores(saved(tmp_path, "a a p 1\n#12 a p 0\n")).warnings[0]
    assert "'Ann' and 'ann'" in read_scores(saved(tmp_path, "ann Ann p 1\n")).warnings[0]
    assert "decimal mark" in read_scores(*[saved(tmp_path, "17,93\n")] * 2).warnings[0]


def test_blocks_keep_every_line_and_its_number(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "_BLOCK_CHARACTERS", 64)
    text = "label,score\n" + "".join(f"{n % 2},{n}\n" + "# note\n" * (n % 50 == 0) for n in range(200))
    assert only(read_scores(saved(tmp_path, text))).tolist() == list(range(200))
    with pytest.raises(InputError, match="line 206 "):
        read_scores(saved(tmp_path, text + "1,x\n"))


@pytest.mark.parametrize(
    "text",
    [
        "1.0e+00 9.0e-01\n0.0e+00 2.5e-01\n1.0e+00 5.0e-01\n",
        "y_true,y_pred,y_score\nTrue,1,0.9\nFalse,1,0.25\nTrue,0,0.5\n",
        "0.9 target\n0.25 non-target\n0.5 target\n",
        "a b 0.9 target\na c 0.25 nontarget\nc d 0.5 target\n",
        "a b 1 0.9\na c 0 0.25\nc d 1 0.5\n",
        "1 a b 0.9\n0 a c 0.25\n1 c d 0.5\n",
        "file_x,file_y,Decision,distance\na,b,Yes,0.9\na,c,No,0.25\nc,d,Yes,0.5\n",
        "0,1,0.9\n1,0,0.25\n2,1,0.5\n",
        ",0,1\n0,1,0.9\n1,0,0.25\n2,1,0.5\n",
        '"label" "score"\n"1" 1 0.9\n"2" 0 0.25\n"3" 1 0.5\n',
        "Run of 3 May\n\nsame;0,9\ndifferent;0,25\nsame;0,5\n",
        "same,score\nsame,0.9\ndiff,0.25\nsame,0.5\n",
        "1 0,9\n0 0,25\n1 0,5\n",
    ],
)
def test_other_tools_layouts_read_as_the_clean_one(tmp_path, text):
    read = read_scores(saved(tmp_path, text))
    assert (only(read).tolist(), read.genuine.tolist()) == ([0.9, 0.25, 0.5], [True, False, True])
    assert (read.people, read.warnings) == ((), ())


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("0.5 1.5 2.5 3.5 4.5 5.5\n", ""),
        ("0.5,1.5,2.5,3.5,4.5,5.5", ""),
        ("0,5;1,5;2,5;3,5;4,5;5,5", ""),
        ("0.5 1.5 2.5\n3.5 4.5 5.5\n", "is a matrix"),
        (",0,1,2\n0,0.5,1.5,2.5\n1,3.5,4.5,5.5\n", "is a matrix"),
        ("0\n0.5\n1.5\n2.5\n3.5\n4.5\n5.5\n", "pandas' header"),
        ("Run 3\n0.5\n1.5\n2.5\n3.5\n4.5\n5.5\n", ""),
        ("".join(f"{n}.5 1\n" for n in range(6)), ""),
        ("".join(f"{n}.5,genuine\n" for n in range(6)), ""),
        ("".join(f"{n},{n}.5\n" for n in range(6)), ""),
    ],
)
def test_a_list_of_any_shape_gives_all_its_scores_and_no_others(tmp_path, text, warning):
    read = read_scores(saved(tmp_path, text), saved(tmp_path, "-1\n", "b.txt"))
    assert only(read).tolist() == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, -1]
    assert [warning in each for each in read.warnings] == [True] * bool(warning)


def test_numbers_may_name_trials(tmp_path):
    read = read_scores(saved(tmp_path, "7 20 0.9\n8 30 0.1\n"), trial_list=saved(tmp_path, "8 30 0\n7 20 1\n", "t"))
    assert (only(read).tolist(), read.genuine.tolist()) == ([0.9, 0.1], [True, False])


def test_a_long_row_is_a_list(tmp_path):
    path = saved(tmp_path, ",".join(map(str, range(1, 20_000))))
    assert only(read_scores(path, path)).tolist() == [*range(1, 20_000)] * 2


def test_a_lists_total_is_refused_and_a_histogram_warns(tmp_path):
    genuine = saved(tmp_path, "0.5\n0.7\n0.6\n")
    with pytest.raises(InputError, match="last line is a mean"):
        read_scores(genuine, saved(tmp_path, "a,0.1\nb,0.3\nMean,0.2\n", "b.txt"))
    assert "scales" in read_scores(genuine, saved(tmp_path, "12\n40\n3\n0\n", "b.txt")).warnings[0]


def test_four_columns_are_bobs_or_speechbrains_and_a_flag_settles_it(tmp_path):
    assert read_scores(saved(tmp_path, "a a 0 0.9\na b 1 0.2\n")).genuine.tolist() == [True, False]
    path = saved(tmp_path, "a a 1 0.9\na b 1 0.2\na c 0 0.1\n")
    assert read_scores(path).genuine.tolist() == [True, True, False]
    assert "bob's 4 columns" in read_scores(path).warnings[0]
    assert read_scores(path, chosen=Columns(label="none")).genuine.tolist() == [True, False, False]


@pytest.mark.parametrize(
    "trials",
    ["c d target\nx y target\na c nontarget\n", "1 d c\n1 y x\n0 c a\n", "Enrol,Test,Label\nc,d,1\nx,y,1\na,c,0"],
)
def test_a_trial_list_is_joined_by_name(tmp_path, trials):
    read = read_scores(saved(tmp_path, "a b 0.9\na c 0.25\nc d 0.5\n"), trial_list=saved(tmp_path, trials, "trials"))
    np.testing.assert_array_equal(only(read), [0.25, 0.5, np.nan])
    assert read.genuine.tolist() == [False, True, True]
    assert ("a b, are not in trials" in read.warnings[0], "counted as failed" in read.warnings[1]) == (True, True)


@pytest.mark.parametrize(
    "texts",
    [
        {"A": "p q 0.9 target\np r 0.2 nontarget\n", "B": "gallery,probe,label,score\np,r,0,3\np,q,1,7\n"},
        {"A": "1 0.9\n0 0.2\n", "B": "1 7\n0 3\n"},
        {"long": "method,trial,label,score\nA,t1,1,0.9\nB,t2,0,3\nA,t2,0,0.2\nB,t1,1,7\n"},
        {"wide": "id,label,A,B\n5,1,0.9,7.0\n6,0,0.2,3.000000001\n"},
    ],
)
def test_systems_come_side_by_side(tmp_path, texts):
    read = read_scores(*(saved(tmp_path, text, f"{name}.csv") for name, text in texts.items()))
    assert {name: scores.round(3).tolist() for name, scores in read.scores.items()} == {"A": [0.9, 0.2], "B": [7, 3]}
    assert (read.genuine.tolist(), read.warnings) == ([True, False], ())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("model,label,score\nann,1,0.9\nann,0,0.2\nbob,1,0.8\nbob,0,0.1\n", "call the column method"),
        ("method,label,score\nlive,1,0.9\nprint,0,0.2\nlive,1,0.8\nmask,0,0.1\n", "one lacks"),
    ],
)
def test_a_column_that_may_not_name_systems_is_pooled_with_a_warning(tmp_path, text, said):
    read = read_scores(saved(tmp_path, text))
    assert (only(read).tolist(), said in read.warnings[0]) == ([0.9, 0.2, 0.8, 0.1], True)


def test_systems_that_contradict_each_other_or_lack_labels_are_refused(tmp_path):
    first = saved(tmp_path, "p q 0.9 target\np r 0.2 nontarget\n")
    with pytest.raises(InputError, match=r"b\.txt: the trial p q is genuine for one"):
        read_scores(first, saved(tmp_path, "p q 0.9 nontarget\np r 0.2 target\n", "b.txt"))
    with pytest.raises(InputError, match=r"b\.txt.*--label-column none"):
        read_scores(first, saved(tmp_path, "0.1\n0.2\n", "b.txt"))


def test_columns_are_chosen_by_name_or_number(tmp_path):
    path = saved(tmp_path, "label,score,cosine,glasses\n1,0.9,0.5,0\n0,0.2,0.25,1\n")
    assert "cosine could hold scores too" in read_scores(path).warnings[0]
    read = read_scores(path, chosen=Columns(("Cosine",), "4"))
    assert (only(read).tolist(), read.genuine.tolist()) == ([0.5, 0.25], [False, True])
    assert read.reading == "label from column 4 (glasses), score from column 3 (cosine)"
    with pytest.raises(InputError, match=r"no column 'sim'.*label, score, cosine"):
        read_scores(path, chosen=Columns(("sim",)))
