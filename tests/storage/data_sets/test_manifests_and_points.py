import json

import numpy as np
import pytest

from faceviz.errors import InputError
from faceviz.storage.data_sets.manifests import POINT_COLUMNS
from faceviz.storage.data_sets.reading import read_data_set
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.render_set import PAPER_YAWS, render_set

POINTS = ((30.0, 40.0), (70.0, 41.0), (50.0, 60.5), (35.0, 80.0), (65.0, 81.0))


@pytest.fixture
def folder(tmp_path):
    for name in ("a/1.jpg", "a/2.jpg", "b/1.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


def manifest(folder, text, encoding="utf-8"):
    (folder / "list.csv").write_bytes(text.encode(encoding))
    return read_data_set(folder / "list.csv")


def test_a_rendered_set_is_read_through_its_manifest(tmp_path):
    render_set(tmp_path / "set", 1, 0, lambda *_: None)
    (tmp_path / "set" / "extra.png").touch()
    data_set = read_data_set(tmp_path / "set")
    assert [(entry.person, entry.yaw) for entry in data_set.entries] == [("rendered_001", y) for y in PAPER_YAWS]
    for entry in data_set.entries:
        np.testing.assert_allclose(entry.points, read_photo(entry.path).exact_face.points, atol=1e-3)
    assert dict(data_set.skipped) == {"extra.png": "is not listed in manifest.csv"}
    assert not data_set.warnings
    text = (tmp_path / "set" / "manifest.csv").read_text()
    (tmp_path / "set" / "manifest.csv").write_text(text.replace(",-", ",−"), encoding="utf-8")
    assert read_data_set(tmp_path / "set").entries == data_set.entries
    assert read_data_set(tmp_path).entries == read_data_set(tmp_path / "set" / "manifest.csv").entries


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("path,person,yaw\na/1.jpg,007,-22.5\nb/1.jpg,Zoë,\n", "utf-8"),
        ("My set;;\r\n\r\nPATH;Person;Yaw (°)\r\na\\1.jpg;007;-22,5\r\n;;\r\nb\\1.jpg;Zoë;\r\n", "utf-8-sig"),
        ("person\tyaw\tpath\n007\t−22.5°\t./a/1.jpg\nZoë\tNA\tb/1.jpg", "utf-16"),
    ],
)
def test_a_manifest_reads_alike_however_it_was_saved(folder, text, encoding):
    data_set = manifest(folder, text, encoding)
    assert [(e.name, e.person, e.yaw) for e in data_set.entries] == [
        ("a/1.jpg", "007", -22.5),
        ("b/1.jpg", "Zoë", None),
    ]
    assert [entry.path for entry in data_set.entries] == [folder / "a/1.jpg", folder / "b/1.jpg"]
    assert dict(read_data_set(folder).skipped) == {"a/2.jpg": "is not listed in list.csv"}


@pytest.mark.parametrize(
    ("column", "late", "early"),
    [
        ("series", "10", "9"),
        ("Session", "s10", "s2"),
        ("series", "2024-02-01", "2023-12-31"),
        ("series", "10.0", "9.0"),
        ("session", "2/1/2025", "3/11/2024"),
        ("session", "13/3/2024", "4/3/2024"),
        ("session", "4/1/24", "3/13/24"),
        ("session", "1.4.2024", "2.3.2024"),
        ("session", "2 Apr 2024", "March 11 2024"),
    ],
)
def test_series_count_each_persons_sittings(folder, column, late, early):
    data_set = manifest(folder, f"path,person,{column}\na/1.jpg,a,{late}\na/2.jpg,a,{early}\nb/1.jpg,b,{late}\n")
    assert [entry.series for entry in data_set.entries] == [1, 0, 0]


def test_paths_may_leave_the_manifests_folder(folder):
    data_set = manifest(folder / "a", f"path,person\n../b/1.jpg,b\n{folder}/a/1.jpg,a\n")
    assert [entry.name for entry in data_set.entries] == ["../b/1.jpg", "1.jpg"]
    outside = manifest(folder / "a", f"path,person\n{folder}/b/1.jpg,b\n")
    assert outside.entries[0].name == (folder / "b/1.jpg").as_posix()


def test_a_bad_row_is_skipped_by_its_line(folder):
    rows = "a/1.jpg,a,0,1\n./a/1.jpg,a,0\na/2.jpg,a,left\nb/1.jpg,,0\ngone.jpg,b,0\n"
    manifest(folder, f"path,person,yaw,pose\n{rows}")
    data_set = read_data_set(folder)
    assert [entry.name for entry in data_set.entries] == ["a/1.jpg"]
    assert list(data_set.skipped) == [
        ("a/1.jpg", "line 3 of list.csv: repeats line 2"),
        ("a/2.jpg", "line 4 of list.csv: the yaw left is not a number of degrees from -180 to 180"),
        ("b/1.jpg", "line 5 of list.csv: the person is blank"),
        ("gone.jpg", "line 6 of list.csv: there is no such file"),
    ]
    assert data_set.warnings == ("These columns of list.csv are not used, unless you group by one: pose.",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,person\na/1.jpg,a\na/1.jpg,b\n", "lines 2 and 3 give a/1.jpg different people"),
        ("path,person\nx.jpg,a\n", "lists no usable photo.*no such file"),
        ("path,person,session\na/1.jpg,a,3/11/2024\na/2.jpg,a,4/10/2024\n", "3/11/2024 are ambiguous"),
        ("path,person\n", "lists no usable photo"),
        ("file,subject,age,height\na/1.jpg,a,30,170\n", "header with the columns path and person"),
    ],
)
def test_an_unclear_manifest_is_refused(folder, text, message):
    with pytest.raises(InputError, match=message):
        manifest(folder, text)


@pytest.mark.parametrize("order", [[0, 1, 2, 3, 4], [1, 0, 2, 4, 3]])
def test_manifest_points_come_image_left_first(folder, order):
    cells = ";".join(str(value) for value in np.array(POINTS)[order].ravel()).replace(".", ",")
    data_set = manifest(folder, f"path;person;{';'.join(POINT_COLUMNS)}\na/1.jpg;a;{cells}\na/2.jpg;a\nb/1.jpg;b;1;2")
    assert [entry.points for entry in data_set.entries] == [POINTS, None]
    assert "some points are missing" in dict(data_set.skipped)["b/1.jpg"]
    assert len(data_set.warnings) == order[0]


def ibug():
    points = np.zeros((68, 2))
    spread = np.array([(-6, 0), (-2, -2), (2, -2), (6, 0), (2, 2), (-2, 2)])
    points[36:42], points[42:48], points[[30, 48, 54]] = spread + POINTS[0], spread + POINTS[1], POINTS[2:]
    return "version: 1\r\nn_points:  68\r\n{\r\n" + "".join(f"{x + 1} {y + 1}\r\n" for x, y in points) + "}"


def webmorph():
    points = np.zeros((189, 2))
    points[[0, 1, 87, 93]] = [POINTS[i] for i in (0, 1, 3, 4)]
    points[[55, 54, 60]] = [(50, 65), (44, 56), (56, 56)]
    return "189\n" + "".join(f"{x}\t{y}\n" for x, y in points) + "44\n0\n2\n0 0\n"


def bob(count=5):
    names = ("reye", "leye", "nose", "mouthright", "mouthleft")[:count]
    return json.dumps({name: [y, x] for name, (x, y) in zip(names, POINTS, strict=False)})


@pytest.mark.parametrize(
    ("name", "write"), [("1.pts", ibug), ("1.TEM", webmorph), ("1.json", bob), ("1.jpg.json", bob)]
)
def test_a_file_beside_a_photo_gives_its_points(folder, name, write):
    (folder / "a" / name).write_text(write(), newline="")
    by_folder = read_data_set(folder)
    by_manifest = manifest(folder, "path,person\na/1.jpg,a\na/2.jpg,a\nb/1.jpg,b\n")
    for data_set in (by_folder, by_manifest, read_data_set(folder)):
        assert [entry.points for entry in data_set.entries] == [POINTS, None, None]
        assert not data_set.skipped


def test_eyes_alone_are_left_to_the_finder_with_one_warning(folder):
    for name in ("a/1.json", "b/1.json"):
        (folder / name).write_text(bob(2))
    data_set = read_data_set(folder)
    assert [entry.points for entry in data_set.entries] == [None] * 3
    assert len(data_set.warnings) == 1 and "in 2 of the point files" in data_set.warnings[0]


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("1.pts", "{\n1 2\n}", "has 1 points, not 68"),
        ("1.tem", "2\n1 2\n3 4", "does not start with 189"),
        ("1.json", "[", "not JSON"),
        ("1.json", bob().replace("60.5", "NaN"), "a point is missing"),
        ("1.json", json.dumps({name: yx[::-1] for name, yx in json.loads(bob()).items()}), "seem to be [x, y]"),
        ("9.pts", ibug(), "no photo in use"),
    ],
)
def test_a_bad_point_file_does_not_cost_the_photo(folder, name, text, reason):
    (folder / "a" / name).write_text(text)
    data_set = read_data_set(folder)
    assert [entry.points for entry in data_set.entries] == [None] * 3
    assert reason in dict(data_set.skipped)[f"a/{name}"]
