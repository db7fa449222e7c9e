"""A user's face network: reading it, its conventions, its exact maps, and its verdicts."""

import csv
import json
import os
import shutil
import subprocess
import sys

import cv2
import numpy as np
import onnx
import onnxruntime
import pytest

import faceviz
from faceviz.engine.evaluation.reference import Band, Reference, Trials
from faceviz.engine.evaluation.verdict import Judgement, MethodScore
from faceviz.engine.heads.render import render_head
from faceviz.engine.methods.networks import graph
from faceviz.engine.methods.networks.conventions import try_conventions, with_cut
from faceviz.engine.methods.networks.cosine import NetworkCosine
from faceviz.engine.methods.networks.network import PIXEL_RANGES, Convention, Network
from faceviz.storage.models import network_files
from faceviz.storage.models.face_finders import load_yunet
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.study.run.add_network import open_network
from tests.networks import CELLS, HEADS, SMALL_MODEL, tiny_network

PLAIN = Convention("0..255", "rgb")
PEOPLE = np.arange(8).repeat(2)


@pytest.fixture(scope="module")
def rendered():
    return [render_head(person, 0, seed=7, shot=number % 2, size=160) for number, person in enumerate(PEOPLE.tolist())]


def opened(path, heads):
    """The network, cut if it can be, and the heads' crops."""
    model, _, _, layout = open_network(path)
    crops = np.array([layout.crop.cut(head.image, head.face) for head in heads])
    return with_cut(Network(path.name, model.SerializeToString(), layout, PLAIN), model, crops, lambda _: None), crops


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize(
    "form", [{}, {"channels_last": True}, {"batch": 1}, {"batch": 4}, {"unit": True}], ids=lambda form: str(form)
)
def test_the_cells_of_any_affine_head_add_up_to_the_cosine_that_bare_onnxruntime_gives(head, form, rendered, tmp_path):
    network, crops = opened(tiny_network(tmp_path / "net.onnx", head, **form), rendered)
    bare = onnxruntime.InferenceSession(tiny_network(tmp_path / "plain.onnx", head))
    a, b = bare.run(None, {"pixels": crops[[0, 2]].transpose(0, 3, 1, 2).astype("f4")})[0]
    method, gallery, probe = NetworkCosine(), network.describe(crops[0]), network.describe(crops[2])
    assert method.score(network, [gallery], probe) == pytest.approx(
        a @ b / np.hypot.reduce(a) / np.hypot.reduce(b), abs=1e-5
    )
    assert (network.cut is not None, network.grid) == (head != "curved", (CELLS, CELLS))
    if network.cut:
        maps = method.explain(network, [gallery], probe).by_region
        rests = [face.unit - face.cells.sum(axis=0) for face in (gallery, probe)]
        assert maps.sum() + rests[0] @ rests[1] == pytest.approx(gallery.unit @ probe.unit, abs=1e-4)
        assert abs(rests[0] @ rests[1]) / np.prod(np.linalg.norm(rests, axis=1)) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("head", HEADS)
def test_a_changed_cell_of_the_crop_changes_that_cell_of_the_map(head, rendered, tmp_path):
    network, crops = opened(tiny_network(tmp_path / "net.onnx", head), rendered)
    changed = crops[0].copy()
    changed[16:24, 40:48] = 255, 40, 40
    moved = np.linalg.norm(network.describe(changed).cells - network.describe(crops[0]).cells, axis=1)
    # Blurring a cell draws on its neighbours.
    assert np.abs(np.subtract(np.unravel_index(moved.argmax(), network.grid), (2, 5))).max() <= (head == "curved")


@pytest.mark.parametrize(("pixel_range", "order"), [("0..255", "bgr"), ("0..1", "rgb"), ("0..1", "bgr")])
def test_the_convention_is_found_by_trying(pixel_range, order, rendered, tmp_path):
    path = tiny_network(tmp_path / "net.onnx", scale=PIXEL_RANGES[pixel_range], bgr=order == "bgr")
    _, _, session, layout = open_network(path)
    crops = np.array([layout.crop.cut(head.image, head.face) for head in rendered])
    tried = try_conventions(session, layout, crops, PEOPLE, (None, None), lambda _: None)
    assert tried[0].convention == Convention(pixel_range, order)
    given = try_conventions(session, layout, crops, PEOPLE, (pixel_range, order), lambda _: None)
    assert given == tried[:1]


def test_crop_and_embedding_agree_with_opencv(network_path, yunet_path, london, shared_data):
    model, _, _, layout = open_network(network_path)
    network, peer = (
        Network("", model.SerializeToString(), layout, PLAIN),
        cv2.FaceRecognizerSF.create(str(network_path), ""),
    )
    tight = sorted(shared_data.glob("cfp/*/frontal/01.jpg"))[:8]
    for path in (london.front, london.turned, london.other, *tight):
        photo = read_photo(path)
        face = load_yunet(yunet_path).find(photo.pixels)[0]
        found = np.array([0, 0, 1, 1, *face.array.ravel(), 1], "f4")
        theirs = peer.feature(peer.alignCrop(np.ascontiguousarray(photo.pixels[..., ::-1]), found)).ravel()
        assert network.describe(layout.crop.cut(photo.pixels, face)).unit @ theirs / np.linalg.norm(theirs) > 0.99, path


def detector(made):
    return [node.output[0] for node in made.nodes[-5:]]


def with_weights_at(path, location):
    tiny_network(path, save_as_external_data=True, location="weights.bin", size_threshold=0)
    model = onnx.load(path, load_external_data=False)
    for tensor in model.graph.initializer:
        tensor.external_data[0].value = str(location)
    path.write_bytes(model.SerializeToString())
    (path.parent / "weights.bin").rename(path.parent.parent / "weights.bin")


def linked_out(path):
    with_weights_at(path, "link.bin")
    (path.parent / "link.bin").symlink_to(path.parent.parent / "weights.bin")


def oversized(path):
    with path.open("wb") as file:
        file.truncate(network_files.LARGEST_NETWORK + 1)


BAD = {
    "as a detector does": lambda path: tiny_network(path, then=detector),
    "as a classifier does": lambda path: tiny_network(path, then=lambda made: made.add("Softmax")),
    "is cut off": lambda path: path.write_bytes(tiny_network(path).read_bytes()[:5000]),
    "is no ONNX file": lambda path: path.write_text("<html>Not found</html>"),
    "Frobnicate": lambda path: tiny_network(path, then=lambda made: made.add("Frobnicate", domain="custom")),
    "gives NaN": lambda path: tiny_network(path, then=lambda made: made.add("Mul", np.nan)),
    "larger than 400 MB": oversized,
    "outside its own folder, at '../": lambda path: with_weights_at(path, "../weights.bin"),
    "outside its own folder": lambda path: with_weights_at(path, path.parent.parent / "weights.bin"),
    "outside its own folder, at 'link": linked_out,
    "are missing": lambda path: with_weights_at(path, "gone.bin"),
    "no better than guessing": lambda path: tiny_network(path, scale=(0.0, 0.0)),
    "cannot be read": lambda path: None,
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(cause, faceviz_command, twelve_people, tmp_path):
    path = tmp_path / "folder" / "bad.onnx"
    path.parent.mkdir()
    BAD[cause](path)
    done = faceviz_command("calibrate", twelve_people, "--network", path, "-o", tmp_path / "model.npz", "--jobs", 1)
    assert done.status == 2 and cause in done.err and "bad.onnx: " in done.err
    assert not (tmp_path / "model.npz").exists()


def test_weights_beside_the_graph_are_read_into_it(rendered, tmp_path):
    apart = tiny_network(tmp_path / "apart.onnx", save_as_external_data=True, location="w.bin", size_threshold=0)
    network, crops = opened(apart, rendered)
    (tmp_path / "w.bin").unlink()
    whole = opened(tiny_network(tmp_path / "whole.onnx"), rendered)[0]
    np.testing.assert_array_equal(network.embed(crops), whole.embed(crops))


def test_onnxruntime_loads_only_when_needed_and_reports_to_nobody():
    code = (
        "import os, sys, faceviz.cli, faceviz.gui.shell.window, faceviz.engine.methods.networks.graph as graph;"
        "assert not {'onnx', 'onnxruntime'} & set(sys.modules); graph.libraries();"
        "print(os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"ORT_DISABLE_TELEMETRY": "0"}, capture_output=True
    )
    assert done.stdout.strip() == b"1", done.stderr


class TestVerdicts:
    """References from a studio, where strangers score 0 ± 0.1 and genuine pairs 0.9 ± 0.03."""

    def judged(self, score, genuine=0.9, **more):
        random = np.random.default_rng(0)
        reference = Reference({"held-out": Trials(random.normal(genuine, 0.03, 200), random.normal(0, 0.1, 5000))})
        band = Band(0, 0, {"network": reference, "network.adjusted": reference})
        return Judgement(band, control_weights={"network": 0.0}, **more).of("network", score)

    def test_a_genuine_pair_in_harder_photos_is_not_called_different(self):
        assert [self.judged(score).verdict for score in (0.0, 0.3, 0.9)] == ["different", "inconclusive", "same"]
        assert self.judged(0.3).log10_lr == 0 > self.judged(0.0).log10_lr

    def test_unless_the_control_agrees(self):
        control = MethodScore(-1.0, self.judged(0).reference)
        assert self.judged(0.3, controlled=control).verdict == "different"

    def test_same_needs_a_score_that_one_stranger_in_ten_thousand_reaches(self):
        low, high = (self.judged(score, genuine=0.45) for score in (0.38, 0.45))
        assert low.is_withheld and low.log10_lr < 1 < high.log10_lr and high.verdict == "same"

    def test_a_search_allows_for_that_bar_too(self):
        judged = self.judged(0.45, genuine=0.45)
        assert judged.false_accept_rate() > 3 * judged.reference.false_accept_rate(0.45)

    def test_a_shared_flaw_bars_same(self):
        assert self.judged(0.9, is_barred=True).is_withheld


@pytest.fixture(scope="module")
def model(twelve_people, tmp_path_factory):
    """Moved after its calibration, with the network's file gone."""
    folder = tmp_path_factory.mktemp("network")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACEVIZ_HOME", str(folder / "home"))
        with pytest.warns(UserWarning, match="for real photos|not used") as told:
            made = faceviz.calibrate(
                twelve_people, model=SMALL_MODEL, network=tiny_network(folder / "tiny.onnx"), jobs=1
            )
        made.save(folder / "model.npz")
    assert any("for real photos" in str(each.message) for each in told)
    assert "RGB, 0..255" in made.changes[1] and "exact, on 7×7 cells" in made.changes[1]
    moved = shutil.move(folder / "model.npz", tmp_path_factory.mktemp("elsewhere"))
    shutil.rmtree(folder)
    return moved


@pytest.fixture
def run(faceviz_command, model):
    def printed(*arguments):
        done = faceviz_command(*arguments, "--model", model)
        assert done.status == 0, done.err
        return json.loads(done.out) if "--json" in arguments else done

    return printed


@pytest.mark.parametrize("key", ["network", "network_fusion"])
def test_compare_takes_both_scores_apart_and_changes_no_other(key, run, model, heads, tmp_path):
    scores = run("compare", heads.front, heads.again, "--json", "--figure", tmp_path / "why.svg")["scores"]
    own = scores[key]
    assert own["verdict"] and sum(own["by_region"]) + own["terms"]["constant"] == pytest.approx(own["score"], abs=1e-4)
    before = faceviz.compare(heads.front, heads.again, model=SMALL_MODEL).scores
    assert {name: scores[name]["score"] for name in before} == pytest.approx({k: s.score for k, s in before.items()})
    several = faceviz.compare(heads.front, heads.again, also_gallery=[heads.turned], model=model).scores[key]
    assert several.by_region.sum() + several.terms["constant"] == pytest.approx(several.score, abs=1e-4)


@pytest.mark.parametrize("key", ["network", "network_fusion"])
def test_a_search_ranks_by_the_scores_that_compare_gives(key, run, model, twelve_people):
    probe = twelve_people.parent / "3-0.png"
    (found,) = run("search", twelve_people.parent, probe, "--method", key, "--jobs", 2, "--json")
    best, second = found["matches"][:2]
    assert best["person"] == "person d"
    assert second["score"] == pytest.approx(
        faceviz.compare(second["path"], probe, model=model).scores[key].score, abs=1e-3
    )


def test_both_protocols_and_the_deletion_check_measure_both(run, twelve_people):
    for protocol in ("pose", "pairs"):
        rows = run("evaluate", protocol, twelve_people, "--json")["results"]
        rates = {row["method"]: row["eer"] for row in rows if row["genuine"]}
        assert rates["network"] < 0.3 and rates["network_fusion"] < 0.3
    rows = run("check", "deletion", twelve_people, "--pairs", 12, "--json")["rows"]
    assert {"network", "network_fusion"} <= {row["method"] for row in rows}


def test_embeddings_come_out_as_evaluate_reads_them(model, twelve_people, faceviz_command, tmp_path):
    rows = list(csv.DictReader(twelve_people.read_text("utf-8-sig").splitlines()))
    photos = [twelve_people.parent / row["path"] for row in rows]
    embeddings = faceviz.load_model(model).embed(photos)
    a, b = embeddings[:2] / np.linalg.norm(embeddings[:2], axis=1, keepdims=True)
    assert a @ b == pytest.approx(faceviz.compare(*photos[:2], model=model).scores["network"].score, abs=1e-5)
    np.save(tmp_path / "X.npy", embeddings)
    np.save(tmp_path / "y.npy", [row["person"] for row in rows])
    done = faceviz_command("evaluate", "pose", tmp_path / "X.npy", "--labels", tmp_path / "y.npy", "--json")
    assert done.status == 0, done.err
    with pytest.raises(faceviz.InputError, match="Add a network"):
        faceviz.load_model("photos").embed(photos)


def test_a_model_whose_network_was_swapped_is_refused(model, heads, tmp_path):
    with np.load(model) as stored:
        arrays = dict(stored)
    (name,) = (name for name in arrays if name.endswith("graph"))
    arrays[name] = np.frombuffer(tiny_network(tmp_path / "other.onnx", "pooled").read_bytes(), np.uint8)
    np.savez(tmp_path / "swapped.npz", **arrays)
    with pytest.raises(faceviz.InputError, match="not the one that it was calibrated with"):
        faceviz.compare(heads.front, heads.again, model=tmp_path / "swapped.npz")


def test_a_stored_graph_never_reads_a_file(tmp_path):
    path = tiny_network(tmp_path / "net.onnx", save_as_external_data=True, location="w.bin", size_threshold=0)
    with pytest.raises(faceviz.InputError, match="another file"):
        graph.open_session(graph.parse(path.read_bytes()))
