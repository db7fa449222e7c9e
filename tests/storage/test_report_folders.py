import pytest

from faceviz.errors import Cancelled
from faceviz.storage.json_files import write_json
from faceviz.storage.report_folders import RECORD, one_run
from faceviz.storage.tables import write_table


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_that_fails_leaves_the_earlier_one_whole(tmp_path):
    with one_run(tmp_path, []):
        write_table(tmp_path / "results.csv", ["first"], [])
    before = contents(tmp_path)
    with pytest.raises(Cancelled), one_run(tmp_path, []):
        write_table(tmp_path / "results.csv", ["second"], [])
        raise Cancelled
    assert contents(tmp_path) == before


def test_the_first_releases_report_gives_way_too(tmp_path):
    mine = ["figures/det_mine.pdf", "notes.txt", "scores/mine.csv"]
    for name in (*mine, "figures/det_+22p5.pdf", "roc.svg", "scores/gm.csv", "scores/by_yaw/gm_-45.csv"):
        write_table(tmp_path / name, [], [])
    write_table(tmp_path / "results.csv", ["method", "eer"], [["gm", 0.1]])
    write_json(tmp_path / "recipe.json", "faceviz-recipe", 1, {})
    with one_run(tmp_path, []):
        pass
    assert sorted(contents(tmp_path)) == sorted([RECORD, *mine, "recipe.json", "results.csv"])
    assert not (tmp_path / "scores" / "by_yaw").exists()
