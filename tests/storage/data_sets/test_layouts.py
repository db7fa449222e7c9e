"""Folders are recognised by their names alone, so most photos here are empty files."""

import shutil

import pytest
from PIL import Image

from faceviz.errors import InputError
from faceviz.storage.data_sets import london
from faceviz.storage.data_sets.reading import read_data_set


@pytest.fixture
def read(tmp_path):
    def read_with(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        return read_data_set(tmp_path)

    return read_with


def shots(data_set):
    return [(entry.person, entry.yaw, entry.series) for entry in data_set.entries]


def test_a_folder_per_person_gives_a_reason_for_every_other_file(read, tmp_path):
    (tmp_path / "007").mkdir()
    Image.new("L", (4, 4)).save(tmp_path / "007" / "scan.dat", "PNG")
    data_set = read(
        *("007/a.JPG", "Zoe\u0308 李/b.heic", "Zoe\u0308 李/c.ppm.bz2", "007/notes.txt", "007/old/a.jpg", "group.jpg"),
        *(".DS_Store", "007/Thumbs.db", "007/._a.JPG", "__MACOSX/007/a.JPG", ".cache/a.jpg"),
    )
    assert data_set.layout == "Folder per person"
    assert [entry.name for entry in data_set.entries] == [
        "007/a.JPG",
        "007/scan.dat",
        "Zoë 李/b.heic",
        "Zoë 李/c.ppm.bz2",
    ]
    assert shots(data_set) == [("007", None, 0)] * 2 + [("Zoë 李", None, 0)] * 2
    assert all(entry.path.is_file() for entry in data_set.entries)
    assert dict(data_set.skipped) == {
        ".cache": "is hidden",
        "007/notes.txt": "is not a photo",
        "007/old/a.jpg": "is in a folder within a person's folder",
        "group.jpg": "is not in a person's folder",
    }


def test_the_top_folder_is_the_person_where_the_folders_below_repeat(read):
    data_set = read(*(f"set/{who}/{view}/01.jpg" for who in "ab" for view in ("frontal", "profile")), "set/b/2.jpg")
    assert (shots(data_set), data_set.skipped) == ([("a", None, 0)] * 2 + [("b", None, 0)] * 3, ())


def test_subfolders_that_are_sessions_give_the_series(read):
    data_set = read(*(f"{who}/session{n}/1.jpg" for who in "ab" for n in (10, 2, 3)))
    assert [entry.series for entry in data_set.entries] == [2, 0, 1] * 2


@pytest.mark.parametrize("tops", [("cam1", "cam2"), ("train", "test", "val")])
def test_people_who_repeat_under_other_folders_are_not_taken_for_views(read, tops):
    with pytest.raises(InputError, match="manifest"):
        read(*(f"{top}/{who}/1.jpg" for top in tops for who in "abc"))


def test_wrapping_folders_are_passed_through_and_names_survive_a_move(read, tmp_path):
    assert [entry.person for entry in read("zip/set/a/1.jpg", "zip/set/b/1.jpg").entries] == ["a", "b"]
    before = read_data_set(tmp_path / "zip")
    after = read_data_set(shutil.move(tmp_path / "zip", tmp_path / "moved"))
    assert [entry.name for entry in after.entries] == [entry.name for entry in before.entries]


def test_links_are_followed_but_not_in_circles(read, tmp_path):
    read("a/1.jpg", "b/1.jpg")
    try:
        (tmp_path / "a" / "loop").symlink_to(tmp_path)
    except OSError:
        pytest.skip("this account cannot make links")
    (tmp_path / "a" / "2.jpg").symlink_to(tmp_path / "gone.jpg")
    (tmp_path / "c").symlink_to(tmp_path / "b")
    data_set = read()
    assert [entry.name for entry in data_set.entries] == ["a/1.jpg", "b/1.jpg", "c/1.jpg"]
    assert [skip.path for skip in data_set.skipped] == ["a/2.jpg", "a/loop"]


def test_london_keeps_its_order_and_sets_the_smiling_turned_photos_aside(read, tmp_path):
    views = enumerate((e, v) for e in london.LONDON_EXPRESSIONS for v in london.LONDON_VIEWS)
    names = [f"{e}_{v}/{person}_{code + 1:02d}.jpg" for code, (e, v) in views for person in ("007", "012")]
    data_set = read(*names, "neutral_front/007_03.tem")
    assert [entry.path for entry in data_set.entries] == [shot.path for shot in london.london(tmp_path)]
    assert shots(data_set)[::2] == [("007", yaw, series) for series in (0, 1) for yaw in (-90, -45, 0, 45, 90)]
    assert [entry.spare for entry in data_set.entries[::2]] == [False] * 5 + [True, True, False, True, True]
    assert not data_set.skipped and not any(entry.points for entry in data_set.entries)
    assert shots(read_data_set(tmp_path / "smiling_front")) == [("007", 0, 1), ("012", 0, 1)]


def test_pointing04_turns_pan_into_yaw_and_skips_tilted_heads(read):
    data_set = read(
        *("P08/person08149+0+45.jpg", "P08/person08244+0-30.jpg", "P08/person08123-30+45.jpg"),
        *("P08/person08149+0+45.txt", "README.txt"),
    )
    assert shots(data_set) == [("08", -45, 0), ("08", 30, 1)]
    assert [entry.spare for entry in data_set.entries] == [True, False]
    assert dict(data_set.skipped) == {"P08/person08123-30+45.jpg": "is tilted by -30°, and only level heads are used"}


def test_lfw_has_no_yaws_and_its_lists_are_side_files(read):
    data_set = read("lfw/A_B/A_B_0001.jpg", "lfw/A_B/A_B_0002.jpg", "lfw/C-D/C-D_0001.jpg", "pairs.txt")
    assert (data_set.layout, data_set.skipped) == ("Labeled Faces in the Wild", ())
    assert shots(data_set) == [("A_B", None, 0), ("A_B", None, 1), ("C-D", None, 0)]


@pytest.mark.parametrize("name", ["{}.tif", "{}.PNG", "cd2/data/images/{}.tif.bz2", "00019/{}.ppm.bz2"])
def test_grey_feret_runs_the_papers_protocol(read, name):
    data_set = read(*(name.format(f"00019{code}010_960521") for code in [*(f"b{c}" for c in "abcdefghijk"), "fa"]))
    assert (data_set.layout, data_set.protocol, data_set.sign_from_faces) == ("Grey FERET", "paper", False)
    yaws = (0, 60, 40, 25, 15, -15, -25, -40, -60)
    assert shots(data_set) == [*(("00019", yaw, 0) for yaw in yaws), ("00019", 0, 1), ("00019", 0, 2)]
    assert [skip.reason for skip in data_set.skipped] == ["has the code fa, outside the pose series ba to bk"]


def test_grey_feret_without_its_pose_series_is_read_by_the_other_codes(read):
    data_set = read("00002fa010d_931230.tif", "00002hr010_940128.tif")
    assert shots(data_set) == [("00002", 0, 0), ("00002", 67.5, 1)]
    assert (data_set.protocol, data_set.sign_from_faces) == ("halves", True)


def test_colour_feret_gives_opposite_codes_opposite_signs_and_keeps_the_largest_copy(read, tmp_path):
    yaws = {"fa": 0, "fb_a": 0, "hl": -67.5, "hr": 67.5, "pl": -90, "pr": 90, "ql": -22.5, "qr": 22.5}
    yaws |= {"ra": 45, "rb": 15, "rc": -15, "rd": -45, "re": -75}
    read(*(f"images/00019/00019_940128_{code}.ppm.bz2" for code in yaws))
    (tmp_path / "images/00019/00019_960521_fa.ppm.bz2").write_bytes(b"larger")
    data_set = read("a_thumbnail/00019_960521_fa.ppm.bz2", "truths/00019_960521_fa.xml")
    assert sorted(shots(data_set)) == sorted([*(("00019", yaw, 0) for yaw in yaws.values()), ("00019", 0, 1)])
    assert (data_set.layout, data_set.sign_from_faces) == ("Colour FERET", True)
    assert [skip.path for skip in data_set.skipped] == ["a_thumbnail/00019_960521_fa.ppm.bz2"]


def test_multi_pie_sweeps_its_cameras_and_numbers_each_persons_visits(read):
    cameras = ["110", "120", "090", "080", "130", "140", "051", "050", "041", "190", "200", "010", "240"]
    data_set = read(
        *(f"s2/{place:02d}/108_02_01_{camera}_17.png" for place, camera in enumerate(cameras)),
        *("s4/108_04_01_051_17.png", "s4/109_04_01_051_17.png", "s4/109_04_01_081_17.png"),
    )
    assert shots(data_set) == [*(("108", yaw, 0) for yaw in range(-90, 91, 15)), ("108", 0, 1), ("109", 0, 0)]
    assert data_set.sign_from_faces
    assert "camera 081" in dict(data_set.skipped)["s4/109_04_01_081_17.png"]


def test_fei_names_the_person_whatever_the_folder(read):
    data_set = read("part1/1-01.jpg", "part1/2-11.jpg", "part4/200-14.jpg", "part4/logo.png")
    assert (data_set.layout, shots(data_set)) == ("FEI", [("1", None, 0), ("2", None, 0), ("200", None, 0)])
    assert dict(data_set.skipped) == {"part4/logo.png": "is not named like the photos of FEI"}


def test_a_few_names_like_feis_leave_a_folder_per_person_alone(read):
    assert [entry.person for entry in read("a/1-01.jpg", "a/2-01.jpg", "b/x.jpg").entries] == ["a", "a", "b"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ((), "holds no photos.*folder of photos per person.*Multi-PIE.*embeddings"),
        (("features.npy",), "holds no photos, only features.npy"),
        (("a.jpg", "b.jpg"), "say who is shown.*manifest"),
        (("00019ba010_960521.tif", "108_02_01_051_17.png"), "mixes layouts: Grey FERET.*Multi-PIE"),
        (("a/1.jpg", "b/1.jpg", "feret/00019ba010_960521.tif"), "mixes layouts: Grey FERET.*other names"),
        (("a/1-01.jpg", "b/1-01.jpg"), "lie in different folders"),
        (("train/a/1.jpg", "test/b/1.jpg"), "unclear which folder names the person"),
        (("frontal/a.jpg", "left_profile/a.jpg"), "named like poses"),
        (("person08123-30+45.jpg",), "none of its photos can be used.*tilted"),
        (("a/manifest.csv", "b/manifest.csv"), "several manifests"),
    ],
)
def test_an_unclear_folder_is_refused(read, names, message):
    with pytest.raises(InputError, match=message):
        read(*names)


def test_a_source_that_is_no_data_set_is_refused(read, tmp_path):
    read("a/1.jpg", "b/1.jpg", "set.zip", "empty.csv")
    sources = {
        "gone": "no such folder",
        "a/1.jpg": "single photo",
        "set.zip": "unpack",
        "empty.csv": "neither a header",
    }
    for name, message in sources.items():
        with pytest.raises(InputError, match=message):
            read_data_set(tmp_path / name)
    with pytest.raises(InputError, match="Leave out --labels"):
        read_data_set(tmp_path, tmp_path / "empty.csv")
