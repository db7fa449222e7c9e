"""Tables as other programs and people write them give a clean table's result, or a message that names the cause."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from faceviz.storage.data_sets.pair_lists import read_pair_list, read_photo_pairs
from faceviz.storage.data_sets.reading import read_data_set
from faceviz.storage.photos.photo import read_photo
from faceviz.storage.scores.files import read_scores, write_scores
from faceviz.storage.tables.records import read_table, write_table
from tests.storage.readers import RELEASED

RANDOM = np.random.default_rng(4)
LABELS = [1] * 20 + [0] * 20
SCORES = (RANDOM.normal(0.5, 0.1, 40) + 0.15 * np.array(LABELS)).round(3).tolist()
PEOPLE = np.arange(60) // 3
VECTORS = (RANDOM.normal(size=(20, 12))[PEOPLE] * np.linspace(0.1, 2, 12) + RANDOM.normal(size=(60, 12))).round(3)


def lines(rows, joint=","):
    return "".join(joint.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def evaluate(faceviz_command, tmp_path, monkeypatch):
    """Write the files, and run `faceviz evaluate`. It gives the JSON, or the error."""
    monkeypatch.chdir(tmp_path)
    np.save("vectors.npy", VECTORS)
    np.savez("named.npz", X=VECTORS, y=PEOPLE, name=[f"p{n // 3}/{n % 3}.jpg" for n in range(60)])

    def run(line, **files):
        for name, content in files.items():
            Path(name.replace("_", ".")).write_bytes(content if isinstance(content, bytes) else content.encode())
        done = faceviz_command("evaluate", *line.split(), "--json")
        return done.err if done.status else json.loads(done.out)

    return run


def measured(result):
    assert isinstance(result, dict), result
    return [
        [row[key] for key in ("eer", "auc", "genuine", "impostor", "failed")] for row in result.get("results", [result])
    ]


def test_the_ten_cases_of_the_shared_inputs(evaluate, shared_data, tmp_path):
    shutil.copytree(shared_data.parent / "inputs", tmp_path, dirs_exist_ok=True)
    _, *cases = csv.reader(Path("cases.csv").read_text().splitlines())
    for line, twin, _ in cases:
        found = evaluate(line.removeprefix("evaluate "))
        if "thousands" in line or "first-line-bad" in line:
            assert ("thousands separator" if "thousands" in line else "line 1 is not a pair") in found
        else:
            assert measured(found) == measured(evaluate(twin.removeprefix("evaluate "))), line
    assert len(cases) == 10


@pytest.mark.parametrize(("mark", "joint"), [(",", ";"), (".", ";"), (".", ","), (",", "\t")])
def test_thousands_separators_are_ambiguous_and_three_decimals_are_not(evaluate, mark, joint):
    whole = [round(1700 * score) for score in SCORES]
    grouped = [f"{n:,}".replace(",", mark) for n in whole]
    assert "thousands separator" in evaluate("scores s.csv", s_csv=lines(zip(LABELS, grouped, strict=True), joint))
    lists = {"a_txt": "\n".join(grouped[:20]), "b_txt": "\n".join(grouped[20:])}
    assert "thousands separator" in evaluate("scores a.txt b.txt", **lists)
    clean = measured(evaluate("scores s.csv", s_csv=lines(zip(LABELS, whole, strict=True))))
    for spelt in ([f"{n / 8:.3f}" for n in whole], [f"{n / 8:g}" for n in whole], [f"{n / 2:g}" for n in whole]):
        text = lines(zip(LABELS, (each.replace(".", mark) for each in spelt), strict=True), joint)
        assert measured(evaluate("scores s.csv", s_csv=text)) == clean


@pytest.mark.parametrize("flag", ["", "--distances"])
@pytest.mark.parametrize("code", ["-3.4e38", "-3.4028235e+38", "1.7976931348623157e308", "-999", "9999", "-1e10", "-1"])
def test_a_failure_that_is_written_as_a_number_is_a_failure(evaluate, code, flag):
    def with_failures(failure):
        scores = [failure, failure, *(1 - score if flag else score for score in SCORES[2:])]
        return evaluate(f"scores s.csv {flag}", s_csv="label,score\n" + lines(zip(LABELS, scores, strict=True)))

    assert measured(found := with_failures(code)) == measured(with_failures("nan"))
    assert "read as a failure to acquire, in 2" in found["warnings"][0]


@pytest.mark.parametrize("scores", [[-1, -0.3, *SCORES[2:]], [999, *range(500, 890, 10)], [-1, *range(39)], [100] * 40])
def test_a_true_score_is_no_failure(evaluate, scores):
    assert evaluate("scores s.csv", s_csv="label,score\n" + lines(zip(LABELS, scores, strict=True)))["failed"] == 0


@pytest.mark.parametrize("hashed", [1, 40])
def test_every_line_is_accounted_for(evaluate, hashed):
    rows = [(f"{'#' * (n < hashed)}e{n}", f"t{n}", *trial) for n, trial in enumerate(zip(LABELS, SCORES, strict=True))]
    header = "enrol,test,label,score\n"
    text = f"Run of May\n\n# made by hand\n{header}{lines(rows[:9])},,,\n{header}{lines(rows[9:])}"
    found = evaluate("scores s.csv", s_csv=text)
    account = "s.csv has 40 records, 2 headers, 1 title ('Run of May'), 1 comment, 2 blank lines."
    assert (found["genuine"], found["warnings"]) == (20, []) and found["understood"].endswith(account)
    assert "s.csv has 40 records, 1 header." in evaluate("scores s.csv", s_csv=header + lines(rows))["understood"]


def test_scores_in_the_order_of_a_trial_list(evaluate):
    clean = measured(evaluate("scores s.csv", s_csv=lines(zip(LABELS, SCORES, strict=True))))
    trials = lines(((n, 900 + n, label) for n, label in enumerate(LABELS, 5)), " ")
    np.save("a.npy", np.array(SCORES, np.float32)[:, None])
    for name in ("a.npy", "b.txt"):
        assert measured(evaluate(f"scores {name} --trials t.txt", t_txt=trials, b_txt=lines(zip(SCORES)))) == clean
    assert evaluate("scores a.npy b.txt --trials t.txt")["differences"][0]["difference"] == 0
    assert "39 scores without names" in evaluate("scores b.txt --trials t.txt", b_txt=lines(zip(SCORES[1:])))


@pytest.mark.parametrize("name", ["p{0}/{1}.jpg", "Ann_{0}x_000{1}.png", "C:\\faces\\{0}\\{1}.jpg"])
def test_a_matrix_with_names_on_both_edges(evaluate, name):
    names, matrix = [name.format(n // 3, n % 3) for n in range(12)], VECTORS[:12] @ VECTORS[:12].T

    def table(rows, columns):
        return lines([["", *(names[n] for n in columns)], *([names[n], *matrix[n, columns]] for n in rows)])

    def clean(pairs):
        return measured(evaluate("scores c.csv", c_csv=lines((int(a // 3 == b // 3), matrix[a, b]) for a, b in pairs)))

    rows, columns, every = [0, 3, 6, 9], [1, 2, 4, 5, 7, 10], [*range(12)]
    assert measured(evaluate("scores m.csv", m_csv=table(rows, columns))) == clean(
        (a, b) for a in rows for b in columns
    )
    mirrored = evaluate("scores m.csv", m_csv=table(every, every))
    assert measured(mirrored) == clean((a, b) for a in every for b in every if a < b)
    assert "less 78 of a photo with itself or mirrored" in mirrored["understood"]
    assert "do not say which two" in evaluate("scores m.csv", m_csv=table(rows, rows))


ROWS, TEXT_ORDER = list(zip(PEOPLE, VECTORS, strict=True)), sorted(range(12), key=str)
EMBEDDINGS = {
    "text order": lines([["id", *(f"f{n}" for n in TEXT_ORDER)], *([who, *row[TEXT_ORDER]] for who, row in ROWS)]),
    "a list in a cell": "box,id,embedding\n" + lines(('"[1, 2, 3]"', who, f'"{row.tolist()}"') for who, row in ROWS),
    "NumPy's text, over lines": "label,vector\n" + lines((who, f'"{row}"') for who, row in ROWS),
    "a list and no header": lines(((who, row.tolist()) for who, row in ROWS), "\t"),
    "a title and a comment": "Embeddings,2024\n# of May\n" + lines([who, *row] for who, row in ROWS),
}


@pytest.mark.parametrize("form", EMBEDDINGS)
def test_embeddings_keep_their_dimensions_in_order(tmp_path, form):
    (tmp_path / "e.csv").write_text(EMBEDDINGS[form])
    data = read_data_set(tmp_path / "e.csv")
    np.testing.assert_array_equal(data.embeddings, VECTORS)
    assert [entry.person for entry in data.entries] == [*map(str, PEOPLE)] and "60 records" in data.understood


@pytest.mark.parametrize(
    ("column", "text"),
    [
        ("3", lines(((1, f"{n}.jpg", who) for n, who in enumerate(PEOPLE)), " ")),
        ("Who", "Exported today\nid,who,team\n" + lines((n, who, 1) for n, who in enumerate(PEOPLE))),
        ("2", "frame;celebrity\n" + lines(enumerate(PEOPLE), ";")),
    ],
)
def test_the_label_column_is_chosen_in_the_file_of_labels(evaluate, column, text):
    found = evaluate(f"pairs vectors.npy --labels l.txt --label-column {column}", l_txt=text)
    assert measured(found) == measured(evaluate("pairs named.npz")) and "l.txt has 60 records" in found["understood"]


def test_embeddings_in_pair_order_with_a_label_for_each_pair(evaluate):
    same, random = np.arange(120) % 2 == 0, np.random.default_rng(0)
    identities = random.normal(size=(240, 8))
    identities[1::2][same] = identities[::2][same]
    np.savez("p.npz", embeddings=identities + random.normal(0, 0.3, (240, 8)), issame=same)
    found = evaluate("pairs p.npz")
    assert all(eer < 0.1 and counts == [60, 60, 0] for eer, _, *counts in measured(found))
    assert "read as pairs" in found["warnings"][0] and "evaluate pairs" in evaluate("pose p.npz")


PAIRS = [("A_a", 1, "A_a", 2), ("B_b", 1, "B_b", 3), ("A_a", 1, "B_b", 2), ("C_c", 2, "A_a", 1)]
LFWS = [(a, m, n) if a == b else (a, m, b, n) for a, m, b, n in PAIRS]
PHOTOS = [(f"{a}/{m}.jpg", f"{b}/{n}.jpg", int(a == b)) for a, m, b, n in PAIRS]


@pytest.mark.parametrize(
    ("clean", "text"),
    [
        (LFWS, "name,imagenum1,imagenum2,,label\n" + lines((*(*row, "")[:4], 4 - len(row)) for row in LFWS)),
        (LFWS, "name,imagenum1,imagenum2,label\n" + lines((*row, 4 - len(row)) for row in LFWS)),
        (LFWS, ",name,imagenum1,imagenum2,\n" + lines((n, *row) for n, row in enumerate(LFWS))),
        (PHOTOS, "file_x,file_y,Decision,distance\n" + lines((a, b, ["No", "Yes"][s], 0.5) for a, b, s in PHOTOS)),
        (PHOTOS, "Pairs of 2024\n# mine\nid,img1,img2,same,race\n" + lines((n, *r, "x") for n, r in enumerate(PHOTOS))),
    ],
)  # fmt: skip
def test_a_pair_list_with_further_columns(tmp_path, clean, text):
    def read(content):
        (tmp_path / "p.csv").write_text(content)
        return [[(pair.first, pair.second) for pair in fold] for fold in read_pair_list(tmp_path / "p.csv")[0]]

    assert read(text) == read(lines(clean))


@pytest.mark.parametrize("first", ["p0/0.jpg p0/1.jpg 1x", "p0/0.jpg 1", "p0/0.jpgp0/1.jpg", "Ann_Lee 1 2x", "A 1 B"])
def test_a_slip_in_a_pair_lists_first_line_is_refused(evaluate, first):
    assert "p.txt: line 1 " in evaluate("pairs named.npz --pairs p.txt", p_txt=f"{first}\n" + lines(PHOTOS, " "))


@pytest.mark.parametrize("text", ["1 {0} {1}\n", "{0}\t{1}\n", "img1;img2;note\n{0};{1};x\n"])
def test_score_takes_any_two_columns_of_photos(faceviz_command, tmp_path, text):
    photos = [shutil.copy(RELEASED / "photos" / f"0-{name}.png", tmp_path) for name in ("front", "turned")]
    (tmp_path / "p.txt").write_text(text.format(*(Path(photo).name for photo in photos)))
    done = faceviz_command("score", tmp_path / "p.txt", "-o", tmp_path / "s.csv", "--model", RELEASED / "model.npz")
    (row,) = read_photo_pairs(tmp_path / "s.csv").rows
    assert "p.txt has 1 record" in done.err and row.cells["error"] == "" != row.cells["wiam"]
    assert (row.cells["probe"], row.cells.get("label")) == ("0-turned.png", "1" if text[0] == "1" else None)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", "João Päivi Inês"),
        ("cp1251", "Иванов Мария Ольга"),
        ("cp1250", "Łukasz Wałęsa Żaneta"),
        ("cp932", "山田太郎 たなか 佐藤花子"),
        ("gbk", "王伟 李娜 张敏"),
        ("mac_roman", "Müller Zoë Søren"),
        ("utf-8", "Ã© −−− Ð¸"),
    ],
)
def test_names_in_any_encoding_are_right_or_shown_as_read(tmp_path, encoding, names):
    text = "claimed,real,score\n" + lines((a, b, 0.5) for a in names.split() for b in names.split())
    (tmp_path / "s.csv").write_bytes(text.encode(encoding))
    read = read_scores(tmp_path / "s.csv")
    first = read.people[0].cells()[0]
    assert [f"If {first!r} is wrong" in each for each in read.warnings] == [True] * (encoding != "utf-8")
    assert first == names.split()[0] or encoding in ("cp1250", "mac_roman")


def test_thumbnail_folders_are_passed_over_and_agedb_is_known(tmp_path):
    names = ["0_MariaCallas_35_f.jpg", "12_MariaCallas_20_f.jpg", "13_GlennClose _41_f.jpg"]
    for name in (*names, f"@eaDir/{names[0]}/SYNOPHOTO_THUMB_M.jpg", "Thumbs/a.jpg", "$RECYCLE.BIN/b.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    data = read_data_set(tmp_path)
    assert (data.layout, data.skipped, data.entries[0].columns) == ("AgeDB", (), (("age", "35"), ("sex", "f")))
    assert [(e.person, e.series) for e in data.entries] == [("MariaCallas", 1), ("MariaCallas", 0), ("GlennClose", 0)]


@pytest.mark.parametrize("suffix", ["png", "webp", "jpg"])
@pytest.mark.parametrize("kept", [7, 10, 12, 15, 20])
def test_a_photo_with_cut_exif_is_read(tmp_path, suffix, kept):
    (exif := Image.Exif()).update({274: 1, 315: "somebody"})
    Image.new("RGB", (40, 30), "red").save(tmp_path / f"a.{suffix}", exif=exif.tobytes()[:kept])
    assert read_photo(tmp_path / f"a.{suffix}").size == (40, 30)


def test_the_column_that_is_grouped_by_is_not_called_unused(faceviz_command, tmp_path):
    rows = ([who, "ab"[who % 2], "x", *row] for who, row in zip(PEOPLE, VECTORS, strict=True))
    write_table(tmp_path / "e.csv", ["person", "Ethnicity", "site", *(f"f{n}" for n in range(12))], rows)
    assert (
        "group by one: site." in faceviz_command("evaluate", "pose", tmp_path / "e.csv", "--group-by", "ethnicity").err
    )


hard_names = st.lists(
    st.sampled_from([*"\"',;|#=+-@ \t.1aé東\\", "45/a.jpg", "nan", "sep=;", "```", "label"]), min_size=1, max_size=5
).map(lambda parts: " ".join("".join(parts).split()) or "x")


@given(names=st.lists(hard_names, min_size=4, max_size=4, unique=True))
def test_hard_names_come_back_from_each_csv_writer(tmp_path_factory, names):
    path, rows = tmp_path_factory.getbasetemp() / "hard.csv", [[a, b, "1"] for a in names for b in names]
    write_table(path, ["gallery", "probe", "n"], rows)
    assert [[*row.cells.values()] for row in read_table(path, ("gallery", "probe")).rows] == rows

    first, second = np.divmod(np.arange(16), 4)
    columns = {"bio_ref_subject_id": first, "probe_subject_id": second, "bio_ref_key": second, "probe_key": first}
    write_scores(path, np.arange(16) / 7, {column: (names, numbers) for column, numbers in columns.items()})
    read = read_scores(path)
    found = [[*column.cells()] for column in (*read.people, *read.names)]
    assert found == [[names[number] for number in numbers] for numbers in columns.values()]
    with path.open(encoding="utf-8", newline="") as file:
        runnable = [cell for row in csv.reader(file) for cell in row if cell.startswith(tuple("=+-@"))]
    assert not [cell for cell in runnable if cell.strip("+-.,1")]
