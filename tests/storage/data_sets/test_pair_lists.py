import pytest

from faceviz.errors import InputError
from faceviz.storage.data_sets.entries import Entry
from faceviz.storage.data_sets.pair_lists import read_pair_list, row_of, rows_by_side

PHOTOS = [(person, number) for person in ("A_a", "B_b", "C_c", "D_d") for number in (1, 2, 3)]
ROWS = rows_by_side([Entry(f"{who}/{who}_{n:04d}.jpg", None, who) for who, n in PHOTOS])
FOLDS = [[(0, 1), (0, 2), (0, 3), (1, 4)], [(6, 7), (9, 10), (6, 9), (8, 11)]]


def lfw(fold, first, second, joint):
    (a, m), (b, n) = PHOTOS[first], PHOTOS[second]
    return joint.join(map(str, (a, m, n) if a == b else (a, m, b, n)))


def named(pattern):
    def line(fold, first, second, _):
        (a, m), (b, n) = PHOTOS[first], PHOTOS[second]
        return pattern.format(
            a=a, b=b, x=f"{a}_{m:04d}.jpg", y=f"{b}_{n:04d}.jpg", same=int(a == b), fold=fold * (a == b)
        )

    return line


@pytest.mark.parametrize(
    ("header", "line", "joint"),
    [
        ("2\t2\n", lfw, "\t"),
        ("My pairs\n\n2 2\n", lfw, ";"),
        ("", lfw, " "),
        ("name,imagenum1,imagenum2,\n", lfw, ","),
        ("", named("{a}/{x} {b}/{y} {same}"), ""),
        ("", named("{same} C:\\set\\{a}\\{x} C:\\set\\{b}\\{y}"), ""),
        ("img1,img2\n", named("{x},{y}"), ""),
        ("", named("{x} {fold}\n{y} {fold}"), ""),
        ("", named("{x} {same}\n{y} {same}"), ""),
    ],
)
def test_every_form_gives_the_folds_of_lfws(tmp_path, header, line, joint):
    lines = [line(number, *pair, joint) for number, fold in enumerate(FOLDS, 1) for pair in fold]
    (tmp_path / "pairs.txt").write_text(header + "\n".join(lines))
    folds, _ = read_pair_list(tmp_path / "pairs.txt")
    assert [[(row_of(pair.first, ROWS), row_of(pair.second, ROWS)) for pair in fold] for fold in folds] == FOLDS


def test_a_photo_that_is_missing_is_not_taken_for_another_persons():
    rows = rows_by_side([Entry("ann/portrait.jpg", None, "ann"), Entry("bob/side.jpg", None, "bob")])
    assert [row_of(name, rows) for name in ("set/ann/portrait", "portrait", "bob/portrait")] == [0, 0, None]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("A 1 2\nA 1 B\n", "line 2 is not a pair"),
        ("a.jpg 1\nb.jpg 0\n", "line 1 and the next are not one pair"),
        ("2\nA 1 2\n", "header promises 4"),
        ("", "holds no pairs"),
    ],
)
def test_faults_are_named(tmp_path, text, said):
    (tmp_path / "pairs.txt").write_text(text)
    with pytest.raises(InputError, match=said):
        read_pair_list(tmp_path / "pairs.txt")
