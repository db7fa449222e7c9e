"""What is written reads back, and a spoilt file gives a usable result or an InputError."""

import csv
import io
import json
import uuid
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from faceviz.engine.faces.face import Face
from faceviz.engine.methods.embeddings.training import VectorModel
from faceviz.engine.methods.joint_bayes.model import JointModel
from faceviz.engine.methods.joint_bayes.reduction import Reduction
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.learn.format import markup
from faceviz.learn.format.parsing import parse_lesson
from faceviz.storage.array_files import read_arrays, write_arrays
from faceviz.storage.corrections import Correction, read_correction, write_correction
from faceviz.storage.data_sets.manifests import read_manifest
from faceviz.storage.data_sets.pair_lists import ListedPair, read_pair_list
from faceviz.storage.data_sets.point_files import is_mirrored, read_points
from faceviz.storage.data_sets.reading import read_data_set
from faceviz.storage.models.files import load_model, save_model
from faceviz.storage.scores.files import read_scores, write_scores
from faceviz.storage.tables.records import read_table, write_table
from faceviz.storage.workspaces.contents import Embedded, Link, Origin, SavedPair, SavedStudy, SavedSubject, Workspace
from faceviz.storage.workspaces.files import write_workspace
from faceviz.workflows.study.recipes import StudyRecipe, read_recipe, write_recipe
from faceviz.workflows.study.settings import Settings, Study
from faceviz.workflows.workspace import load_workspace
from tests.storage.readers import lay_out, readers, workbook

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

few = settings(max_examples=20)
flags, yaws = st.booleans(), st.floats(-180, 180)
names = st.text(list("aZ07 é東,;\"'<$\\"), max_size=6).map(lambda inner: " ".join(f"p{inner}x".split()))
texts = st.text(list('a é東"\\\n\0'))
digests = st.text(list("0123456789abcdef"), min_size=1, max_size=64)
points = st.tuples(*[st.tuples(st.floats(-1e6, 1e6), st.floats(-1e6, 1e6))] * 5)
corrections = st.builds(Correction, st.none() | points, st.none() | yaws, flags)
places = st.lists(st.sampled_from(["work", "Zoë 1", "a.b"]), min_size=1, max_size=3)
study_settings = st.builds(
    Settings, overlap=st.floats(0, 0.9), t_norm=flags, seed=st.integers(0, 2**32 - 1), descriptors=st.just(("le",))
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return lay_out(tmp_path_factory.mktemp("files").resolve())


@pytest.mark.parametrize("name", readers())
def test_a_spoilt_file_is_usable_or_refused_by_name(folder, name):
    reader = readers()[name]
    path = folder / reader.file
    for sample in reader.samples:
        path.write_bytes(sample)
        reader.use(path)

    @given(st.randoms(use_true_random=True))
    def spoil(random):
        path.write_bytes(random.choice(reader.spoilers)(random, random.choice(reader.samples)))
        try:
            reader.use(path)
        except InputError as error:
            assert str(folder) in str(error)

    spoil()


@settings(max_examples=120)
@given(st.randoms(use_true_random=True))
def test_a_random_table_in_a_random_dialect_reads_back(folder, random):
    delimiter = random.choice([",", ";", "\t", "|", " ", "xlsx"])
    mark = random.choice(".,") if delimiter != "," else "."
    encoding = random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    letters = "aZ07 é,;|\"'" + "東−" * (encoding != "cp1252")
    header = random.sample(["Label", "Score", "Gallery", "Probe"], 4)
    trials = [
        {"Label": random.random() < 0.5, "Score": round(random.uniform(-9, 9), 3)}
        | {side: f"p{''.join(random.choices(letters, k=random.randrange(5)))}x" for side in ("Gallery", "Probe")}
        for _ in range(random.randint(1, 12))
    ]
    words = random.choice([("0", "1"), ("-1", "1"), ("FALSE", "TRUE"), ("nontarget", "target"), ("No", "Yes")])
    spelled = [{**t, "Label": words[t["Label"]], "Score": str(t["Score"]).replace(".", mark)} for t in trials]
    rows = [header, *([row[name] for name in header] for row in spelled)]
    rows.insert(random.randint(0, len(rows)), [])
    if delimiter != " ":
        rows = [["Run 3, in May"], []] * random.randrange(2) + rows
    if delimiter == "xlsx":
        content = workbook(rows)
    else:
        text, ending = io.StringIO(), random.choice(["\n", "\r\n", "\r"])
        quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=quoting).writerows(rows)
        content = text.getvalue().encode(encoding)
    (folder / "table").write_bytes(content)
    read = read_scores(folder / "table")
    assert read.scores["table"].tolist() == [trial["Score"] for trial in trials]
    assert read.genuine.tolist() == [trial["Label"] for trial in trials]
    found = [row.cells for row in read_table(folder / "table", ("gallery", "probe")).rows]
    assert found == [{name.lower(): cell for name, cell in row.items()} for row in spelled]


@few
@given(people=st.lists(names, min_size=2, max_size=2), yaw=yaws, delimiter=st.sampled_from(",;\t|"))
def test_a_manifest_reads_back(folder, people, yaw, delimiter):
    rows = [(f"photos/{number}-front.png", person, yaw) for number, person in enumerate(people)]
    with (folder / "back.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("path", "person", "yaw"), *rows])
    assert [(entry.name, entry.person, entry.yaw) for entry in read_manifest(folder / "back.csv").entries] == rows


@few
@given(numbers=st.lists(st.integers(1, 9999), min_size=2, max_size=2), folds=st.integers(1, 4), size=st.integers(1, 3))
def test_a_pair_list_reads_back(folder, numbers, folds, size):
    a, b = numbers
    (folder / "back.txt").write_text(f"{folds} {size}\n" + (f"A {a} {b}\n" * size + f"A {a} B {b}\n" * size) * folds)
    fold = [ListedPair(("A", a), (other, b)) for other in "AB" for _ in range(size)]
    assert read_pair_list(folder / "back.txt")[0] == [fold] * folds


@few
@given(face=points.filter(lambda face: not is_mirrored(np.array(face))))
def test_points_read_back(folder, face):
    named = zip(("reye", "leye", "nose", "mouthright", "mouthleft"), face, strict=True)
    (folder / "back.json").write_text(json.dumps({name: (y, x) for name, (x, y) in named}))
    assert read_points(folder / "back.json") == face


@given(
    people=st.lists(names, min_size=3, max_size=3, unique=True),
    trials=st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2), st.floats()), min_size=1),
)
def test_scores_read_back(folder, people, trials):
    claimed, real, scores = map(np.array, zip(*trials, strict=True))
    columns = {"bio_ref_subject_id": (people, claimed), "probe_subject_id": (people, real)}
    write_scores(folder / "back.csv", scores, columns)
    read = read_scores(folder / "back.csv")
    np.testing.assert_array_equal(read.scores["back"], scores)
    np.testing.assert_array_equal(read.genuine, claimed == real)
    assert list(read.people[1].cells()) == [people[number] for number in real]


@few
@given(matrix=arrays(float, (3, 4), elements=st.floats(-1e30, 1e30)), people=st.lists(names, min_size=3, max_size=3))
def test_embeddings_read_back(folder, matrix, people):
    rows = [[person, *row] for person, row in zip(people, matrix.tolist(), strict=True)]
    write_table(folder / "back.csv", ["person", "f0", "f1", "f2", "f3"], rows)
    np.savez(folder / "back.npz", x=np.asfortranarray(matrix.astype(">f8")), y=people)
    for data in map(read_data_set, (folder / "back.csv", folder / "back.npz")):
        np.testing.assert_array_equal(data.embeddings, matrix)
        assert [entry.person for entry in data.entries] == people


@given(text=st.text(list("ab <>&\"'@*$_{}é"), min_size=1).map(lambda inner: " ".join(f"A{inner}.".split())))
def test_a_lessons_escaped_text_reads_back(text):
    escaped = "".join(f"\\{sign}" if sign in "@*$" else sign for sign in text)
    (step,) = parse_lesson(f"faceviz lesson 1\ntitle: T\n# S\ndemo: averages\n{escaped}", "a.lesson").steps
    assert markup.plain(markup.rich_text(step.paragraphs[0], {})) == text


@few
@given(array=arrays(st.sampled_from(["i1", "f2", ">f4", "f8"]), array_shapes(min_dims=0, min_side=0)), name=texts)
def test_a_models_members_read_back(folder, array, name):
    write_arrays(folder / "back.npz", "kind", 1, {"name": name}, {"a/b": array.T})
    manifest, members = read_arrays(folder / "back.npz", "kind", 1)
    assert manifest["name"] == name
    np.testing.assert_array_equal(members["a/b"], array.T, strict=True)


@few
@given(square=arrays(float, (3, 3), elements=st.floats(0, 1e30)), marks=st.frozensets(digests))
def test_an_embeddings_model_reads_back(folder, square, marks):
    made = VectorModel(Reduction(square[0], square), JointModel(square[1], square.T, square[2]), -square[0])
    path = folder / f"{uuid.uuid4()}.npz"
    save_model(path, Model("back", False, {"embeddings": made}, trained_on=marks), {})
    model = load_model(path, for_embeddings=True)
    read = model.trained["embeddings"]
    np.testing.assert_equal((vars(read.reduction), vars(read.model)), (vars(made.reduction), vars(made.model)))
    assert model.trained_on == marks


@few
@given(data=st.data(), chosen=study_settings)
def test_a_workspace_reads_back(folder, data, chosen):
    def links(kind, digest=digests):
        return st.builds(Link, st.just(kind), places.map(lambda parts: folder.joinpath(*parts)), digest)

    faces = st.builds(Face, points, yaws, st.sampled_from(["yunet", "builtin", "given"]))
    photos = links("photo") | st.builds(Embedded, texts, st.binary(max_size=16), flags)
    sizes = st.tuples(*[st.integers(1, 10**6)] * 2)
    subjects = st.builds(SavedSubject, photos, sizes, st.tuples(faces), st.none() | faces)
    models = st.sampled_from([None, "photos"]) | links("model")
    origins = st.none() | st.builds(Origin, flags, flags, texts, models, flags)
    painted = st.frozensets(st.integers(0, 524))
    pair = st.builds(SavedPair, st.tuples(subjects), subjects, st.none() | subjects, painted, models, origins, flags)
    sources = st.none() | links("data set", st.just("")) | links("score file", st.just(""))
    stored, mended = (
        st.just(json.loads(json.dumps(chosen.as_json()))),
        st.dictionaries(digests, corrections, max_size=2),
    )
    study = st.builds(SavedStudy, stored, sources, st.none(), flags, models, flags, mended)
    workspace = data.draw(st.builds(Workspace, pair, study, texts))
    write_workspace(folder / "work" / "back.faceviz", workspace)
    assert load_workspace(folder / "work" / "back.faceviz") == workspace


@few
@given(place=places, flag=flags, chosen=study_settings, mended=st.dictionaries(digests, corrections, max_size=2))
def test_a_recipe_reads_back(folder, place, flag, chosen, mended):
    path = folder.joinpath(*place)
    study = Study(path, flag, path if flag else None, not flag, str(path) if flag else "photos", chosen)
    recipe = StudyRecipe(study, {"faceviz": "1"}, {"data": "ab"}, "yunet" if flag else None, mended)
    write_recipe(folder / "work" / "back.json", recipe)
    assert read_recipe(folder / "work" / "back.json") == recipe


@few
@given(digest=digests, correction=corrections)
def test_a_correction_reads_back_until_it_is_emptied(digest, correction):
    write_correction(digest, replace(correction, left_out=True))
    assert read_correction(digest) == replace(correction, left_out=True)
    write_correction(digest, Correction())
    assert read_correction(digest) is None
