"""What faceviz makes of the released files, as plain values. `expected.json` beside them holds the same.

Nothing here uses a built-in model or a face finder, so training those again changes nothing.
"""

import json
from dataclasses import asdict

import numpy as np

from faceviz.learn.exercises import answer_of
from faceviz.learn.format import markup
from faceviz.learn.library import read_lesson
from faceviz.storage.cache import file_digest
from faceviz.storage.corrections import read_correction
from faceviz.storage.data_sets.reading import read_data_set
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import read_photo
from faceviz.storage.workspaces.attachments import unembed
from faceviz.storage.workspaces.contents import Embedded
from faceviz.workflows.pair.comparison import comparison_as_json
from faceviz.workflows.pair.subjects import Subject
from faceviz.workflows.study.prepare.faces import prepare_faces
from faceviz.workflows.study.recipes import read_recipe
from faceviz.workflows.study.run.evaluate import evaluate
from faceviz.workflows.workspace import load_workspace, restored_study, restored_subject
from tests.pairs import compare_subjects


def quiet(doing, fraction):
    pass


def model(folder):
    photos = [read_photo(folder / "photos" / f"0-{name}.png") for name in ("front", "turned", "again")]
    gallery, probe, oracle = (Subject(photo, (), photo.exact_face) for photo in photos)
    comparison = compare_subjects(gallery, probe, oracle=oracle, model=folder / "model.npz")
    result, loaded = comparison_as_json(comparison), load_model(folder / "model.npz")
    for key, joint in comparison.explained.items():
        entry, sketch = result["scores"][key], joint.system.sketcher.draw(joint.probe.coordinates)
        entry["by_region"] = np.abs(entry["by_region"]).sum()
        entry |= {"sketch": np.abs(sketch).mean(), "worth": joint.system.worth.cells.sum()}
    return {key: result[key] for key in ("model", "scores", "verdict")} | {"trained_on": len(loaded.trained_on)}


def calibrated_model(folder):
    """Its Fisher vectors have references of adjusted scores, which hold only while the discount stays as it is."""
    loaded, found = load_model(path := folder / "model.npz"), {}
    for name in ("0-turned", "1-turned"):
        photos = [read_photo(folder / "photos" / f"{each}.png") for each in ("0-front", name)]
        comparison = compare_subjects(*(Subject(each, (), each.exact_face) for each in photos), model=path)
        result = comparison_as_json(comparison)
        found[name] = {"control": result["control"], "fisher": comparison.scores["fisher"].as_json()}
        found[name]["same_above"] = comparison.scores["fisher"].same_above
    return found | {"calibrated_on": len(loaded.calibrated_on), "usual_flaws": sorted(loaded.usual_flaws)}


def embeddings_model(folder):
    vectors = load_model(folder / "embeddings-model.npz", for_embeddings=True).trained["embeddings"]
    rows = vectors.reduction.apply(read_data_set(folder / "embeddings.csv").embeddings[:3])
    return vectors.model.form.score_matrix(rows, rows).tolist()


def workspace(folder):
    path = folder / "work.faceviz"
    saved = load_workspace(path)
    pair, study, subjects = saved.pair, restored_study(saved.study), []
    for each in (*pair.galleries, pair.probe, pair.oracle):
        is_inside = isinstance(each.photo, Embedded)
        photo = unembed(each.photo, each.size, path) if is_inside else read_photo(each.photo.path)
        subjects.append(restored_subject(each, photo))
    gallery, pasted, probe, oracle = (subject for subject, _ in subjects)
    options = {"oracle": oracle, "also_gallery": [pasted], "masked": pair.painted_out, "tuned": pair.tuned}
    comparison = compare_subjects(gallery, probe, model=pair.origin.model.path, **options)
    return {
        "links": [[link.kind, link.path.relative_to(folder).as_posix()] for link in saved.links],
        "cautions": [caution for _, caution in subjects],
        "pasted": [pasted.photo.name, pasted.photo.rendered, asdict(pasted.photo.scene)],
        "scores": {key: method.score for key, method in comparison.scores.items()},
        "choices": [saved.page, saved.views, pair.model, pair.joint_method, pair.origin.genuine, saved.study.evaluated],
        "settings": study.settings.as_json(),
        "corrections": {digest: asdict(correction) for digest, correction in saved.study.corrections.items()},
    }


def correction(folder):
    """With the folder as FACEVIZ_HOME."""
    return asdict(read_correction(file_digest(folder / "photos" / "1-turned.png")))


def recipe(folder):
    made = read_recipe(folder / "recipe.json")
    evaluation = evaluate(made.study, prepare_faces(made.study, quiet, made.corrections), quiet)
    return {
        "same inputs": evaluation.digests == made.digests,
        "settings": made.study.settings.as_json(),
        "yaws": evaluation.trials.yaw.tolist(),
        "scores": {key: evaluation.trials.scores[key].tolist() for key in ("wiam", "joint_bayes")},
    }


def lesson(folder):
    read = read_lesson(folder / "week.lesson")
    first, *exercises = read.steps
    readings = first.demo.readings(first.start, first.run({}))
    return {
        "head": [read.title, read.shows_key, [[step.seed, step.real_faces] for step in read.steps]],
        "step": [first.title, dict(first.start), sorted(first.hidden), first.ask, first.reveal],
        "text": [markup.plain(markup.rich_text(text, readings)) for text in first.paragraphs],
        "formula": markup.formula(first.formulas[0], readings),
        "answers": [asdict(answer_of(read, step)) for step in exercises],
        "options": exercises[-1].exercise.task.options,
    }


READINGS = {read.__name__: read for read in (model, embeddings_model, workspace, correction, recipe, lesson)}


def reading(name, folder):
    return json.loads(json.dumps({**READINGS, "calibrated_model": calibrated_model}[name](folder)))
