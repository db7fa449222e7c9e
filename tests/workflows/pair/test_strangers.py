"""Strangers who share a look or a flaw, on real faces. The floors are of `benchmarks.strangers`, on fewer people."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import Image

import faceviz
from benchmarks import strangers
from benchmarks.spoiled_photos import HARD_JPEG, KNOWN_FLAWS, spoiled
from faceviz.engine.evaluation.reference import ADJUSTED
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.pair.compare import compare_photos
from training import public_sets


@pytest.fixture(autouse=True)
def _yunet(yunet_path, monkeypatch):
    monkeypatch.setenv("FACEVIZ_DETECTOR", str(yunet_path))


@pytest.fixture
def row(shared_data, tmp_path):
    def named(title, people=7):
        (found,) = (each for each in strangers.rows(shared_data, tmp_path, people) if each.title == title)
        return found._replace(shots=cache(found.shots))

    return named


@pytest.fixture
def cfp(shared_data):
    """The first two frontal photos of each test person."""
    shots = public_sets.cfp_split(public_sets.cfp(shared_data / "cfp"))[2]
    return [shot for shot in shots if shot.yaw == 0 and shot.series <= 2]


@pytest.mark.parametrize(
    ("title", "finder", "most_strangers", "fewest_genuine"),
    [
        ("London, black, smiling", "yunet", 0.05, 0.75),
        ("London, black, smiling", "builtin", 0.05, 0.75),
        ("London, black, three-quarter", "yunet", 0.05, 0.4),
        ("London, east asian, smiling", "yunet", 0.12, 0.75),
        ("Grain", "yunet", 0.05, 0),
        ("Smear", "yunet", 0.05, 0),
        ("Frosted glass, unseen", "yunet", 0.1, 0),
        ("Rendered heads as JPEG", "yunet", 0.05, 0),
    ],
)
def test_strangers_who_score_high_are_not_called_same(row, monkeypatch, title, finder, most_strangers, fewest_genuine):
    if finder == "builtin":
        monkeypatch.setenv("FACEVIZ_DETECTOR", finder)
    outcomes = strangers.compare_all(row(title))
    assert np.mean(outcomes.unadjusted[~outcomes.genuine] == "same") > 0.08
    assert outcomes.called("same", genuine=False) <= most_strangers
    assert outcomes.strangers_at_100_to_1 <= 0.02
    assert outcomes.called("same", genuine=True) >= fewest_genuine
    assert outcomes.called("different", genuine=True) == 0


def test_clean_everyday_photos_keep_their_true_matches_with_one_gallery_photo_or_four(row):
    one, four = (strangers.compare_all(row(f"Everyday, frontal{more}", 5)) for more in ("", ", 4 gallery photos"))
    for outcomes in (one, four):
        assert outcomes.called("same", genuine=False) <= 0.02
        assert outcomes.called("same", genuine=True) >= 0.5
        assert outcomes.flawed.mean() <= 0.1
    assert four.called("different", genuine=True) <= one.called("different", genuine=True)


def test_a_search_among_look_alikes_finds_who_is_there_and_nobody_else(row):
    searches, wrong, found = strangers.search_all(row("London, black, smiling"))
    assert (searches, wrong) == (13, 0) and found >= 6


def test_grainy_strangers_do_not_outrank_the_person_and_are_listed(cfp, tmp_path):
    gallery, grain = tmp_path / "gallery", KNOWN_FLAWS["Grain"]
    spoiled(cfp[12:16:2], grain, gallery)
    for shot in cfp[:12:2]:
        Image.open(shot.path).save(gallery / f"{shot.person}.png")
    by_order, by_score = [], []
    for probe in spoiled(cfp[1:12:2], grain, tmp_path / "probes"):
        with pytest.warns(UserWarning) as told:
            matches = faceviz.search(gallery, probe.path, top=8)
        assert any("2 poor photos, grainy" in str(each.message) for each in told)
        assert [m.adjusted_score for m in matches] == sorted((m.adjusted_score for m in matches), reverse=True)
        assert {match.person for match in matches if match.verdict == "same"} <= {probe.person}
        by_order.append(" " in matches[0].person)
        by_score.append(" " in max(matches, key=lambda match: match.score).person)
    assert sum(by_score) >= 4 and sum(by_order) <= 1


def test_blurred_photos_do_not_lead_for_a_sharp_probe_whose_person_is_absent(cfp, tmp_path):
    spoiled(cfp[:6:2], KNOWN_FLAWS["Blur"], gallery := tmp_path / "gallery")
    for shot in cfp[6:18:2]:
        Image.open(shot.path).save(gallery / f"{shot.person}.png")
    with pytest.warns(UserWarning) as told:
        firsts = [faceviz.search(gallery, shot.path, top=1)[0] for shot in cfp[18::2]]
    assert any("3 poor photos, blurred" in str(each.message) for each in told)
    assert all(match.adjusted_score <= match.score for match in firsts)
    assert np.mean([" " in match.person for match in firsts]) <= 1 / 3


def test_each_flaw_is_named_and_lowers_the_quality(cfp, tmp_path, faceviz_command):
    flaws = {"grainy": "Grain", "smeared": "Smear", "overexposed": "Overexposure", "filtered": "Pencil sketch"}
    flaws = {word: KNOWN_FLAWS[name] for word, name in flaws.items()} | {"blurred": KNOWN_FLAWS["Blur"]}
    flaws |= {"compressed": HARD_JPEG, "dark": lambda image, _: 0.2 * image}
    paths = [spoiled(cfp[2:3], flaw, tmp_path / word)[0].path for word, flaw in flaws.items()]
    clean, *poor = (
        each["faces"][0] for each in json.loads(faceviz_command("detect", cfp[2].path, *paths, "--json").out)
    )
    assert (clean["flaws"], clean["quality"] > 0.6) == ([], True)
    for word, face in zip(flaws, poor, strict=True):
        assert word in face["flaws"] and 0 <= face["quality"] < 0.5


def test_every_output_gives_one_reason_and_no_row_says_same(cfp, tmp_path, faceviz_command):
    first, second = (shot.path for shot in spoiled([cfp[0], cfp[3]], KNOWN_FLAWS["Blur"], tmp_path / "blurred"))
    found, result = json.loads(faceviz_command("compare", first, second, "--json").out), faceviz.compare(first, first)
    assert result.verdict == found["verdict"] == "inconclusive"
    (reason, *_), scores = result.withheld, found["scores"].values()
    assert reason.startswith("Both photos are blurred")
    rows = [
        *scores,
        *(row for each in scores for kind in ("variants", "baselines") for row in each.get(kind, {}).values()),
    ]
    assert all(row["verdict"] != "same" and row["log10_lr"] <= 0 for row in rows)
    assert reason in faceviz_command("compare", first, first).out
    (tmp_path / "pairs.csv").write_text(f"gallery,probe\n{first},{first}\n")
    faceviz_command("score", tmp_path / "pairs.csv", "-o", tmp_path / "scores.csv")
    header, line = (tmp_path / "scores.csv").read_text("utf-8").splitlines()
    assert header.endswith(",log10_lr,withheld") and reason in line
    (searched,) = json.loads(faceviz_command("search", first.parent, first, "--json").out)
    assert reason in searched["withheld"] and searched["matches"][0]["verdict"] == "inconclusive"


def test_a_model_without_adjusted_references_withholds_by_the_control_alone(london, tmp_path):
    model = load_model("photos")
    raw = (replace(b, references={k: r for k, r in b.references.items() if ADJUSTED not in k}) for b in model.bands)
    older = replace(model, bands=tuple(raw))
    gallery = read_photo(london.root / "neutral_front" / "114_03.jpg")
    own, other = (read_photo(london.root / "smiling_front" / f"{who}_08.jpg") for who in ("114", "137"))
    genuine, stranger = (compare_photos(gallery, probe, model=older) for probe in (own, other))
    assert (genuine.verdict, stranger.verdict) == ("same", "inconclusive")
    assert stranger.scores["fisher"].is_withheld and stranger.log10_lr < 1.5
    assert "upside down" in stranger.withheld[0]


def test_look_alikes_in_a_studio_must_clear_a_margin_that_others_need_not(london):
    black, white = (
        compare_photos(*(read_photo(london.root / path) for path in paths)).scores["fisher"]
        for paths in (("neutral_front/114_03.jpg", "smiling_front/137_08.jpg"), (london.front, london.smiling))
    )
    assert black.margin > 0 == white.margin


def test_a_face_of_a_group_photo_is_chosen_by_its_number_and_a_search_takes_them_all(london, tmp_path, faceviz_command):
    group, large, small = Image.new("RGB", (820, 450), "white"), Image.open(london.other), Image.open(london.smiling)
    group.paste(large)
    group.paste(small.resize((360, 360)), (455, 40))
    group.save(photo := tmp_path / "group.png")
    assert faceviz.compare(london.front, photo).verdict == "different"
    second = faceviz.compare(london.front, photo, probe_face=2)
    assert (second.verdict, second.warnings) == ("same", [])
    assert (
        json.loads(faceviz_command("compare", photo, london.front, "--gallery-face", 2, "--json").out)["verdict"]
        == "same"
    )
    refused = faceviz_command("compare", london.front, photo, "--probe-face", 3)
    assert refused.status == 2 and "group.png: has 2 faces, so there is no face 3" in refused.err

    (gallery := tmp_path / "gallery").mkdir()
    for who in ("003", "012", "006"):
        Image.open(london.root / "smiling_front" / f"{who}_08.jpg" if who != "003" else london.front).save(
            gallery / f"{who}.png"
        )
    (found,) = json.loads(faceviz_command("search", gallery, photo, "--json").out)
    assert {(m["person"], m["face"]) for m in found["matches"] if m["verdict"] == "same"} == {("012", 1), ("003", 2)}
    assert [face["matches"][0]["person"] for face in found["faces"]] == ["012", "003"]
    assert faceviz.search(gallery, photo, probe_face=2)[0].person == "003"
