import csv
import itertools
import shutil
from unittest import mock

from faceviz.storage.scores.files import read_scores
from faceviz.workflows.pair import score_pairs


def test_all_pairs_among_more_photos_than_are_kept_reuse_faces_and_keep_their_order(heads, tmp_path, monkeypatch):
    for number, source in enumerate([heads.front, heads.turned] + [heads.other] * 4):
        shutil.copy(source, tmp_path / f"{number}.png")
    pairs = [(f"{a}.png", f"{b}.png") for a, b in itertools.product(range(2), range(2, 6))]
    (tmp_path / "pairs.csv").write_text("\n".join(map(",".join, [("gallery", "probe"), *pairs])))
    monkeypatch.setattr(score_pairs, "_FACES_KEPT", 4)
    with mock.patch.object(score_pairs, "align_subject", wraps=score_pairs.align_subject) as align:
        tally = score_pairs.score_pairs(tmp_path / "pairs.csv", tmp_path / "scores.csv", None, lambda *_: None)
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines()))
    assert (tally.scored, align.call_count) == (8, 6)
    assert [(row["gallery"], row["probe"]) for row in rows] == pairs
    assert [row["wiam"] for row in rows] == [rows[0]["wiam"]] * 4 + [rows[4]["wiam"]] * 4
    assert rows[0]["wiam"] != rows[4]["wiam"]


def test_a_users_columns_survive_and_scoring_the_output_again_adds_none(heads, tmp_path):
    first, second, third = (tmp_path / f"{number}.csv" for number in range(3))
    first.write_text(f"gallery,probe,log10_lr,input_log10_lr,verdict\n{heads.front},{heads.again},7,8,mine\n")
    for source, output in ((first, second), (second, third)):
        score_pairs.score_pairs(source, output, None, lambda *_: None)
    (row,) = csv.DictReader(second.read_text("utf-8-sig").splitlines())
    assert [row[f"input_{name}"] for name in ("input_log10_lr", "log10_lr", "verdict")] == ["7", "8", "mine"]
    assert (row["verdict"], 0 < float(row["log10_lr"]) < 7) == ("same", True)
    assert third.read_bytes() == second.read_bytes()


def test_headers_keep_their_case_and_each_method_of_the_output_is_a_system(heads, tmp_path):
    rows = f"{heads.front},{heads.again},1,mine\n{heads.front},gone.png,0,too\n"
    (tmp_path / "pairs.csv").write_text(f"Gallery,Probe,Same Person,Error\n{rows}")
    score_pairs.score_pairs(tmp_path / "pairs.csv", tmp_path / "scores.csv", None, lambda *_: None)
    assert (tmp_path / "scores.csv").read_text().startswith("Gallery,Probe,Same Person,input_Error,gm,")
    read = read_scores(tmp_path / "scores.csv")
    assert (list(read.scores)[:3], "log10_lr" in read.scores) == (["gm", "am", "wiam"], False)
    assert read.genuine.tolist() == [True, False]
