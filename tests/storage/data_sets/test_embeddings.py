import h5py
import numpy as np
import pytest
from scipy.io import savemat

from faceviz.errors import InputError
from faceviz.storage.data_sets import embedding_rows
from faceviz.storage.data_sets.reading import read_data_set
from faceviz.storage.tables.chosen_columns import Columns

MATRIX = np.arange(12).reshape(4, 3) / 4 - 1.125
PEOPLE = ["007", "007", "Zoë B", "Zoë B"]


def check(data_set, people=PEOPLE, matrix=MATRIX):
    np.testing.assert_array_equal(data_set.embeddings, matrix)
    assert [entry.person for entry in data_set.entries] == people
    assert len({entry.name for entry in data_set.entries}) == len(people)


def write(path, text):
    path.write_bytes(text.encode())
    return path


def table(row, people=PEOPLE, separator=","):
    cells = [separator.join(map(str, values)) for values in MATRIX]
    return "".join(row.format(n=n, person=people[n], values=cells[n]) for n in range(4))


@pytest.fixture
def npy(tmp_path):
    np.save(tmp_path / "features.npy", MATRIX.astype(np.float32))
    return tmp_path / "features.npy"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("who.txt", table("{person}\r\n") + "\r\n"),
        ("who.csv", "\ufeffLabel\n" + table("{person}\n")),
        ("who.csv", "My people;\nFile;Person\n" + table("{n}.jpg;{person}\n")),
        ("who.csv", table("{n}.jpg,{person}\n")),
        ("who.txt", table("{n}.jpg {person}\n").replace("Zoë B", '"Zoë B"')),
        ("who.txt", table("{person}\n").replace("Zoë B", "Zoë\xa0B", 1)),
        ("who.csv", ",person\n" + table("{n},{person}\n")),
    ],
)
def test_labels_come_from_text(npy, name, text):
    check(read_data_set(npy, write(npy.with_name(name), text)))


@pytest.mark.parametrize("people", [["x", "y", "z", "z"], ["B, A", "B, A", "C, A", "C, A"], ["A", "1", "1", "2"]])
def test_no_label_is_taken_for_a_header(npy, people):
    check(read_data_set(npy, write(npy.with_name("who.txt"), "\n".join(people))), people)


def test_numbers_as_labels_lose_their_decimals(npy):
    np.save(npy.with_name("who.npy"), [[7.0], [7.0], [12.0], [12.0]])
    np.savetxt(npy.with_name("who.txt"), [7, 7, 12, 12])
    for name in ("who.npy", "who.txt"):
        check(read_data_set(npy, npy.with_name(name)), ["7", "7", "12", "12"])


def test_labels_beside_the_file_are_found_unless_several_could_be_meant(npy):
    with pytest.raises(InputError, match=r"has no labels.*--labels"):
        read_data_set(npy)
    write(npy.with_name("labels.txt"), "a\nb\na\nb")
    check(read_data_set(npy), list("abab"))
    np.save(npy.with_name("features_labels.npy"), PEOPLE)
    check(data_set := read_data_set(npy))
    assert "features_labels.npy" in data_set.warnings[0]
    write(npy.with_name("features_labels.txt"), "")
    with pytest.raises(InputError, match="several files"):
        read_data_set(npy)


def test_an_npz_carries_labels_yaws_series_and_names(tmp_path):
    extras = {"yaw": [0, 22.5, np.nan, -45], "session": [2, 1, 1, 1], "names": list("abcd"), "boxes": np.ones((4, 4))}
    np.savez(tmp_path / "set.npz", X=MATRIX, y=np.char.encode(PEOPLE, "utf-8"), **extras)
    check(data_set := read_data_set(tmp_path / "set.npz"))
    assert [(e.name, e.path, e.yaw, e.series) for e in data_set.entries] == [
        ("a", None, 0, 1),
        ("b", None, 22.5, 0),
        ("c", None, None, 0),
        ("d", None, -45, 0),
    ]
    np.savez(tmp_path / "unnamed.npz", MATRIX, PEOPLE)
    check(read_data_set(tmp_path / "unnamed.npz"))


def test_rows_are_paired_with_sorted_labels_by_name(tmp_path):
    np.savez(tmp_path / "set.npz", embeddings=MATRIX, paths=list("abcd"))
    labels = write(tmp_path / "who.csv", "path,person\nd,Zoë B\na,007\nc,Zoë B\nb,007\n")
    check(read_data_set(tmp_path / "set.npz", labels))
    with pytest.raises(InputError, match="no row for b"):
        read_data_set(tmp_path / "set.npz", write(labels, "path,person\nd,x\na,x\nc,y\ne,y\n"))


@pytest.mark.parametrize(
    "text",
    [
        "person,f0,f1,f2\n" + table("{person},{values}\n"),
        "name,a,b,c\n" + table('"{person}",{values}\n'),
        ",0,1,2,label\n" + table("{n},{values},{person}\n"),
        "id,age,Subject,e_1,e_2,e_3\n" + table("{n},3{n},{person},{values}\n"),
        "\ufeffRun 1, May;;;\r\n\r\nPERSON;f0;f1;f2\r\n"
        + table("{person};{values}\r\n", separator=";").replace(".", ","),
        table("{person},{values}\n"),
        table("{n}.jpg\t{values}\t{person}\n", separator="\t"),
    ],
)
def test_a_csv_carries_its_labels(tmp_path, text):
    check(read_data_set(write(tmp_path / "set.csv", text)))


def test_whole_numbers_beside_fractions_are_labels(tmp_path):
    people = ["007", "007", "012", "012"]
    check(data_set := read_data_set(write(tmp_path / "set.csv", table("{person},{values}\n", people))), people)
    assert data_set.warnings == ("set.csv has no header, so column 1 is read as the person.",)


@pytest.mark.parametrize("options", [{}, {"delimiter": ","}, {"delimiter": ",", "header": "0,1,2", "comments": ""}])
def test_bare_numbers_take_labels_from_another_file(tmp_path, options):
    np.savetxt(tmp_path / "set.txt", MATRIX, **options)
    check(read_data_set(tmp_path / "set.txt", write(tmp_path / "who.txt", table("{person}\n"))))


def test_a_table_with_paths_and_many_numbers_is_not_a_manifest(tmp_path):
    header = "path,person," + ",".join(f"f{n}" for n in range(18))
    text = f"{header}\n" + table("{n}.jpg,{person}" + ",{values}" * 6 + "\n")
    check(read_data_set(write(tmp_path / "set.csv", text)), matrix=np.tile(MATRIX, 6))


@pytest.mark.parametrize(
    "variables",
    [
        {"fea": MATRIX, "labels": np.array(PEOPLE, dtype=object)},
        {"lbp": MATRIX, "id": np.array([person.ljust(5) for person in PEOPLE])},
        {"features": MATRIX.T, "names": np.array(PEOPLE, dtype=object)[:, None]},
        {"set": {"features": MATRIX, "person": np.array(PEOPLE, dtype=object)}},
    ],
    ids=["cells", "char matrix", "a photo per column", "struct"],
)
def test_matlab_files(tmp_path, variables):
    savemat(tmp_path / "set.mat", variables, do_compression=True)
    check(read_data_set(tmp_path / "set.mat"))


def write_matlab_73(path, matrix, as_cells):
    def put(name, array, kind):
        node = file.create_dataset(name, data=array.T, compression="gzip")
        node.attrs["MATLAB_class"] = np.bytes_(kind)
        return node.ref

    def chars(*texts):
        return np.array([[ord(letter) for letter in text] for text in texts], np.uint16)

    with h5py.File(path, "w", userblock_size=512) as file:
        put("features", matrix, "double")
        if as_cells:
            cells = [[put(f"#refs#/{n}", chars(person), "char")] for n, person in enumerate(PEOPLE)]
            put("labels", np.array(cells, h5py.ref_dtype), "cell")
        else:
            put("labels", chars(*(person.ljust(5) for person in PEOPLE)), "char")
    with path.open("r+b") as raw:
        raw.write(b"MATLAB 7.3 MAT-file")


@pytest.mark.parametrize("as_cells", [True, False])
def test_matlab_73_is_transposed_even_when_square(tmp_path, as_cells):
    square = np.arange(16.0).reshape(4, 4)
    write_matlab_73(tmp_path / "set.mat", square, as_cells)
    check(read_data_set(tmp_path / "set.mat"), matrix=square)


def test_a_wrong_count_of_labels_is_named(npy):
    with pytest.raises(InputError, match=r"has 4 rows, but who\.txt has 5 labels"):
        read_data_set(npy, write(npy.with_name("who.txt"), "a\na\nb\nb\nb"))
    with pytest.raises(InputError, match="Transpose"):
        read_data_set(npy, write(npy.with_name("who.txt"), "a\na\nb"))


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": MATRIX * [[1], [np.nan], [1], [np.inf]], "y": PEOPLE}, "rows 2, 4 have NaN"),
        ({"x": MATRIX * [[1], [1e200], [1], [1]], "y": PEOPLE}, "row 2 has a number beyond"),
        ({"x": MATRIX, "y": [1, 1, np.nan, 2]}, "row 3 has no label"),
        ({"x": MATRIX, "y": np.array(PEOPLE, dtype=object)}, r"y holds pickled.*astype\(str\)"),
        ({"a": MATRIX, "b": MATRIX, "y": PEOPLE}, r"several matrices \(a, b\)"),
        ({"x": np.ones((4, 3, 2)), "y": PEOPLE}, r"no matrix.*\(4, 3, 2\)"),
        ({"x": MATRIX, "y": np.eye(4)}, "not a list"),
        ({"x": MATRIX, "y": PEOPLE, "yaw": [0, 0, 0, 400]}, "in row 4, the yaw 400"),
    ],
)
def test_bad_arrays_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "set.npz", **arrays)
    with pytest.raises(InputError, match=message):
        read_data_set(tmp_path / "set.npz")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("person,f0,f1\na,1,2\na,1,\nb,1,2", "row 2 has NaN"),
        ("person,f0,f1\na,1,2\na,1,oops", "line 3 has oops where a number belongs"),
        ("person,f0,f1\na,1,2\na,1,2,5", "line 3 has 4 cells, not 3"),
        ("person,f0,f1\na,1,2\na,1,2\nTotal,2,4", "line 4 is a Total row"),
        ('person,f0,f1\na,1,2\n"a,1,2\nc,1,2\nc,1,2', "line 3 is not CSV"),
        ("a,0.5,0.25,1\na,0.5,0.25,2\nb,0.5,0.25,1", "columns 1, 4 could all be labels"),
    ],
)
def test_bad_tables_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_data_set(write(tmp_path / "set.csv", text))


def test_files_that_unpack_past_the_limit_or_are_cut_short_are_refused(tmp_path, monkeypatch):
    zeros = np.zeros((4, 50_000))
    np.savez_compressed(tmp_path / "set.npz", x=zeros, y=PEOPLE)
    savemat(tmp_path / "set.mat", {"x": zeros, "y": PEOPLE}, do_compression=True)
    write_matlab_73(tmp_path / "new.mat", zeros, True)
    monkeypatch.setattr(embedding_rows, "MAX_UNPACKED_BYTES", 2**20)
    for path in list(tmp_path.iterdir()):
        with pytest.raises(InputError, match="unpacks to more than 1 MB"):
            read_data_set(path)
        path.write_bytes(path.read_bytes()[:600])
        with pytest.raises(InputError, match="is damaged"):
            read_data_set(path)


def test_labels_that_are_not_unicode_are_refused_by_name(tmp_path):
    labels = np.array([97, 97, 0x7FFFFFFF, 98], np.uint32).view("U1")
    np.savez(tmp_path / "set.npz", embeddings=np.eye(4), labels=labels)
    with pytest.raises(InputError, match=r"set\.npz: labels holds damaged text"):
        read_data_set(tmp_path / "set.npz")


def test_named_features_are_listed_and_an_age_is_none_of_them(tmp_path):
    path = write(tmp_path / "set.csv", "person,age,a,b,c\n" + table("{person},3{n},{values}\n"))
    check(data_set := read_data_set(path))
    assert "person from column 1, 3 dimensions from columns a, b, c; 4 rows of 2 people" in data_set.understood
    assert "unless you group by one: age" in data_set.warnings[0]
    write(path, "y,id,height,a,b,c\n" + table("1,{person},17{n},{values}\n"))
    assert "height among its dimensions" in read_data_set(path).warnings[1]
    check(read_data_set(path, chosen=Columns(("a", "b", "6"), "ID")))


def test_names_that_differ_only_in_case_draw_a_warning(npy):
    (warning,) = read_data_set(npy, write(npy.with_name("who.txt"), "Ann\nANN\nb\nb")).warnings
    assert "'Ann' and 'ANN'" in warning
