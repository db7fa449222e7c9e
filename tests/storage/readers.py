"""Every reader with valid files, ways to spoil them, and a use of what it reads that must not fail either."""

import contextlib
import functools
import io
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openpyxl
from scipy.io import savemat

from faceviz.engine.methods.free_parts.method import recipe_of
from faceviz.engine.schemas import checked
from faceviz.errors import InputError
from faceviz.learn.exercises import answer_of
from faceviz.learn.format import markup
from faceviz.learn.library import read_lesson
from faceviz.storage import corrections
from faceviz.storage.data_sets.pair_lists import read_pair_list, read_people_list
from faceviz.storage.data_sets.point_files import read_points
from faceviz.storage.data_sets.reading import read_data_set
from faceviz.storage.json_files import read_json, write_json
from faceviz.storage.models import files
from faceviz.storage.photos.photo import read_photo
from faceviz.storage.scores.files import read_scores
from faceviz.storage.tables.records import read_table, resolve_path
from faceviz.storage.workspaces.attachments import unembed
from faceviz.storage.workspaces.contents import Embedded
from faceviz.storage.workspaces.files import write_workspace
from faceviz.workflows.pair.comparison import comparison_as_json
from faceviz.workflows.pair.subjects import Subject
from faceviz.workflows.study.recipes import read_recipe, write_recipe
from faceviz.workflows.workspace import load_workspace, missing_links, restored_study
from tests.pairs import compare_subjects
from tests.storage.mutations import spoil_arrays, spoil_bytes, spoil_json, spoil_npy, spoil_text

RELEASED = Path(__file__).parents[1] / "released" / "version_1"


class Reader(NamedTuple):
    file: str
    samples: list[bytes]
    spoilers: list[Callable]
    use: Callable[[Path], None]


def lay_out(folder):
    """What the samples refer to."""
    shutil.copytree(RELEASED, folder, dirs_exist_ok=True)
    (folder / "labels.txt").write_text("a\na\nb\nb\n")
    (folder / "named.txt").write_text("a b 0.9\na c 0.1\n")
    return folder


def use_data_set(path, labels=None):
    data = read_data_set(path, labels)
    assert data.entries
    for entry in data.entries:
        assert entry.person
        assert abs(entry.yaw or 0) <= 180
        assert np.abs(entry.points or 0).max() <= 1e6
    if data.embeddings is not None:
        assert len(data.embeddings) == len(data.entries)
        assert np.isfinite(data.embeddings @ data.embeddings.T).all()


def use_labels(path):
    np.save(path.with_name("rows.npy"), np.arange(12.0).reshape(4, 3))
    use_data_set(path.with_name("rows.npy"), path)


def use_points(path):
    try:
        points = read_points(path)
    except ValueError as error:  # In a set, this is the reason beside the skipped file.
        raise InputError(f"{path}: {error}") from error
    assert points is None or (np.shape(points) == (5, 2) and np.abs(points).max() <= 1e6)


def use_pairs(path):
    for row in read_table(path, ("gallery", "probe")).rows:
        assert resolve_path(path.parent, row.cells["gallery"]).is_absolute()


def use_pair_list(path):
    assert min(map(len, read_pair_list(path)[0])) > 0


def use_people_list(path):
    assert all(name for fold in read_people_list(path) for name in fold)


def use_scores(*paths, trial_list=None):
    read = read_scores(*paths, trial_list=trial_list)
    assert {len(scores) for scores in read.scores.values()} == {len(read.genuine)}
    if read.people:
        np.testing.assert_array_equal(read.genuine, read.people[0].codes == read.people[1].codes)


def use_lesson(path):
    lesson = read_lesson(path)
    for step in lesson.steps:
        readings = step.demo.readings(step.start, step.run({}))
        for paragraph in step.paragraphs:
            markup.rich_text(paragraph, readings)
        if step.exercise:
            assert answer_of(lesson, step).text is not None


@functools.cache
def _subjects():
    photos = [read_photo(RELEASED / "photos" / name) for name in ("0-front.png", "0-turned.png")]
    return [Subject(photo, (), photo.exact_face) for photo in photos]


def use_model(path):
    files._read_model.cache_clear()
    comparison = compare_subjects(*_subjects(), model=path)
    json.dumps(comparison_as_json(comparison), allow_nan=False)
    assert np.isfinite([comparison.evidence.posterior, comparison.evidence.delta]).all()
    for joint in comparison.explained.values():
        assert np.isfinite(joint.system.sketcher.draw(joint.probe.coordinates)).all()


def use_vector_model(path):
    files._read_model.cache_clear()
    vectors = files.load_model(path, for_embeddings=True).trained["embeddings"]
    rows = vectors.reduction.apply(np.eye(2, len(vectors.reduction.mean)))
    assert np.isfinite(vectors.model.form.score_matrix(rows, rows)).all()


def use_workspace(path):
    workspace = load_workspace(path)
    write_workspace(path, workspace)
    assert load_workspace(path) == workspace
    assert recipe_of(restored_study(workspace.study).settings)
    if missing_links(workspace) or not (workspace.pair.galleries and workspace.pair.probe):
        return
    subjects = []
    for saved in (workspace.pair.galleries[-1], workspace.pair.probe):
        source = saved.photo
        photo = unembed(source, saved.size, path) if isinstance(source, Embedded) else read_photo(source.path)
        subjects.append(Subject(photo, saved.found, saved.face))
    with contextlib.suppress(InputError):  # Points that cannot be aligned are for the user to mend in the window.
        comparison = compare_subjects(*subjects, model=RELEASED / "model.npz", masked=workspace.pair.painted_out)
        json.dumps(comparison_as_json(comparison), allow_nan=False)


def use_recipe(path):
    recipe = read_recipe(path)
    write_recipe(path, recipe)
    assert read_recipe(path).study.settings == recipe.study.settings
    assert recipe_of(recipe.study.settings)


def use_correction(path):
    kind = corrections.FORMAT, corrections.VERSION
    parse = functools.partial(checked, kind=corrections.Correction)
    correction = read_json(path, *kind, parse)
    write_json(path, *kind, correction)
    assert read_json(path, *kind, parse) == correction


def workbook(*sheets):
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return _saved(book.save)


def _saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


@functools.cache
def readers():
    def released(pattern):
        return [path.read_bytes() for path in sorted(RELEASED.glob(pattern))]

    def text(file, use, *samples):
        return Reader(file, [s if isinstance(s, bytes) else s.encode() for s in samples], [spoil_text], use)

    def points(count):
        return "".join(f"{10.5 + n} {20 + n * n % 17}\n" for n in range(count))

    matrix, people = np.arange(12).reshape(4, 3) / 7, np.array(["a", "a", "b", "b"])
    arrays = {"x": matrix, "y": people, "yaw": np.arange(4.0), "series": np.arange(4)}
    variables = {"set": {"fea": matrix, "label": people.astype(object)}, "yaw": np.arange(4), "z": np.array([1j])}
    bob = {"reye": [5, 3], "leye": [5, 9], "nose": [8, 6], "mouthright": [11, 4], "mouthleft": [11, 8]}
    two_probes = json.loads((RELEASED / "work.faceviz").read_bytes())
    two_probes["pair"] |= {"against": two_probes["pair"]["probe"], "against_is_genuine": False}
    workspaces = [*released("*.faceviz"), json.dumps(two_probes).encode()]
    structured, containers = [spoil_json] * 4 + [spoil_bytes], [spoil_arrays] * 6 + [spoil_bytes]
    return {
        "manifest": text("list.csv", use_data_set, *released("manifest.csv")),
        "pairs": text("pairs.csv", use_pairs, 'gallery,probe,note\na.png,"b, c.png",x\nd\\e.png,f.png,\n'),
        "pair list": text(
            "pairs.txt",
            use_pair_list,
            "2\t1\nA 1 2\nA 1 B 1\nC 1 2\nC 2 D 1\n",
            "name,a,b,\nA,1,2,\nA,1,B,1\n",
            "a/1.jpg a/2.jpg 1\na/1.jpg b/1.jpg 0\n",
            "A_0001.jpg 1\nA_0002.jpg 1\nA_0001.jpg 0\nB_0001.jpg 0\n",
        ),
        "people list": text("people.txt", use_people_list, "2\n1\nA 2\n2\nB 1\nC 3\n"),
        "pts": text("a.pts", use_points, f"version: 1\nn_points: 68\n{{\n{points(68)}}}\n"),
        "tem": text("a.tem", use_points, f"189\n{points(189)}"),
        "bob's points": Reader("a.json", [json.dumps(bob).encode()], structured, use_points),
        "scores": text(
            "scores.csv",
            use_scores,
            "a a p1 0.9\na b p2 -0.2\nb b p3 nan\n",
            "a m a p1 0.9\na m b p2 0.1\n",
            "1 0.9\n-1 0.1\n",
            "label;score\n1;0,9\n0;0,1\n",
            'bio_ref_subject_id,probe_subject_id,label,score\na,a,1,0.9\na,"b, c",0,1e-3\n',
            "a b 1 0.9\na c 0 0.1\n",
            ",method,gallery,probe,same,x,y\n0,A,a,b,yes,0.9,1.5\n1,B,a,b,yes,0.1,2.5\n2,B,a,c,no,0.2,0.5\n",
        ),
        "systems": text("two.txt", lambda path: use_scores(path, path), "a b 0.9 target\na c 0.1 nontarget\n"),
        "trial list": text(
            "trials.txt",
            lambda path: use_scores(path.with_name("named.txt"), trial_list=path),
            "a b target\na c nontarget\n",
            "label,enrol,test\n1,a,b\n0,a,c\n",
        ),
        "workbook": Reader("a.xlsx", [workbook([["label", "score"], [1, 0.9], [0, 0.1]])], [spoil_bytes], use_scores),
        "score lists": text(
            "list.txt",
            lambda path: use_scores(path, path),
            "0.9\n0.8\n",
            "name,score\na,0.5\nb,1\n",
            "0.5 0.6 0.7\n0.1 0.2 0.3\n",
        ),
        "embeddings as text": text(
            "rows.csv",
            use_data_set,
            "person,name,yaw,f0,f1,f2\na,1,0,0.5,1,2\na,2,45,1.5,1,0\nb,3,0,2,2.5,1\n",
            "a 0.5 1.5\na 1.5 2\nb 2 2.5\n",
            "0.5;1,5;7\n1;2,5;7\n2;3,5;8\n",
        ),
        "labels": text(
            "who.csv",
            use_labels,
            "a\na\nb\nb\n",
            "name,person,yaw\n1,a,0\n2,a,5\n3,b,0\n4,b,9\n",
            "1.jpg 7\n2.jpg 7\n3.jpg 8\n4.jpg 8\n",
        ),
        "npy": Reader("x.npy", [_saved(lambda file: np.save(file, matrix))], [spoil_npy], use_data_set),
        "npz": Reader("x.npz", [_saved(lambda file: np.savez_compressed(file, **arrays))], containers, use_data_set),
        "mat": Reader(
            "x.mat",
            [_saved(functools.partial(savemat, mdict=variables, do_compression=packed)) for packed in (False, True)],
            [spoil_bytes],
            use_data_set,
        ),
        "lesson": text("a.lesson", use_lesson, *released("*.lesson")),
        "model": Reader("a.npz", released("model.npz"), containers, use_model),
        "embeddings model": Reader("a.npz", released("embeddings-model.npz"), containers, use_vector_model),
        "workspace": Reader("a.faceviz", workspaces, structured, use_workspace),
        "recipe": Reader("a.json", released("recipe.json"), structured, use_recipe),
        "correction": Reader("a.json", released("corrections/*.json"), structured, use_correction),
    }
