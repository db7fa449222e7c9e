"""Error against pose on a prepared set, with nobody on both sides of a split."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation import pose_protocol
from faceviz.engine.evaluation.pose_protocol import PhotoTable, Split, TrialPairs
from faceviz.engine.evaluation.trials import TrialTable
from faceviz.engine.joint_bayes.baselines import BASELINES
from faceviz.engine.joint_bayes.scorers import Cosine
from faceviz.engine.joint_bayes.system import KEY, TITLE
from faceviz.engine.joint_bayes.vectors import VectorModel
from faceviz.engine.methods import CROP_KINDS, LEAKY_IGM, METHOD_NAMES
from faceviz.errors import InputError
from faceviz.pools.tasks import stage
from faceviz.progress import Progress
from faceviz.storage.cache import file_digest
from faceviz.storage.models import load_model, model_path
from faceviz.storage.vector_models import load_vector_model
from faceviz.workflows.study.fitting import (
    NOBODY_TWICE,
    can_learn_variation,
    fit_vectors,
    items_of,
    person_fingerprint,
    photo_fingerprint,
    photo_table_of,
    scarcity_warnings,
)
from faceviz.workflows.study.folds import Folds
from faceviz.workflows.study.results import Evaluation, FaceSet, Item
from faceviz.workflows.study.settings import Study
from faceviz.workflows.study.train import usable_items

_PAPER_PEOPLE = 200
_PAIRS_AT_ONCE = 8192
_SCORING = "Scoring the trials"
_NAMES = {**METHOD_NAMES, LEAKY_IGM: "IGM (leaky)", "cosine": BASELINES["cosine"].title}


@dataclass(frozen=True, eq=False)
class _Run:
    study: Study
    faces: FaceSet
    items: Sequence[Item]
    photo_table: PhotoTable
    splits: list[Split]
    trial_pairs: list[TrialPairs]

    @cached_property
    def given_vectors(self) -> VectorModel | None:
        return load_vector_model(self.study.model) if self.study.model and not self.faces.has_photos else None

    def world(self, fold: int) -> list[Item]:
        return items_of(self.items, self.photo_table, self.splits[fold].world)


def evaluate_poses(study: Study, faces: FaceSet, progress: Progress) -> Evaluation:
    settings = study.settings
    protocol = faces.data.protocol if settings.protocol == "auto" else settings.protocol
    items = usable_items(faces, 2 if study.model else 5 if protocol == "paper" else 4)
    photo_table, people = photo_table_of(items)
    photo_table = pose_protocol.with_second_photos_spare(photo_table) if settings.oracle == "second" else photo_table
    if study.model:
        everyone = np.random.default_rng(settings.seed).permutation(len(people))
        splits = [Split(everyone[:0], everyone, everyone)]
    else:
        splits = pose_protocol.swapped_splits(len(people), protocol, settings.seed)
    trial_pairs = [
        pose_protocol.draw_trials(photo_table, split, settings.impostors, settings.oracle == "leaky")
        for split in splits
    ]
    gallery, probe, oracle = vars(TrialPairs.joined(trial_pairs)).values()
    genuine = photo_table.person[gallery] == photo_table.person[probe]
    if not genuine.any() or genuine.all():
        lack = "genuine trial, since no client is photographed twice with one of the photos frontal"
        if genuine.any():
            lack = "impostor trial, since no impostor has a photo besides the frontal one that would enrol them"
        raise InputError(f"{faces.data.source}: gives no {lack}. Give a frontal photo and another of more people.")
    run, content = _Run(study, faces, items, photo_table, splits, trial_pairs), _content_digest(items)
    warnings = [*faces.warnings, *_check_model(run), *_protocol_warnings(run, protocol, len(people))]
    by_fold, models = _photo_scores(run, content, progress) if faces.has_photos else (_vector_scores(run, progress), [])
    scores = {
        LEAKY_IGM if key == "igm" and settings.oracle == "leaky" else key: np.concatenate([f[key] for f in by_fold])
        for key in by_fold[0]
    }
    scores = {key: values for key, values in scores.items() if not np.isnan(values).all()}
    numbers = np.array([number for number, item in enumerate(faces.items) if not item.fault])
    trials = TrialTable(
        genuine,
        scores,
        claimed=photo_table.person[gallery],
        real=photo_table.person[probe],
        yaw=photo_table.pose[probe],
        fold=np.repeat(np.arange(len(trial_pairs)), [len(each.probe) for each in trial_pairs]),
        gallery=numbers[gallery],
        probe=numbers[probe],
        oracle=np.where(oracle < 0, -1, numbers[oracle]),
    )
    digests = {"data": _content_digest(items, with_faces=False)}
    return Evaluation(
        study,
        trials,
        {key: _NAMES[key] for key in scores},
        people,
        tuple(np.unique(photo_table.pose).tolist()),
        faces,
        tuple(models),
        _describe(run, protocol),
        tuple(warnings),
        digests | ({"model": file_digest(model_path(study.model))} if study.model else {}),
    )


def _photo_scores(run: _Run, content: str, progress: Progress) -> tuple[list[dict[str, Floats]], list[str]]:
    folds, given = Folds(run.items, run.photo_table, content, run.study.settings), run.study.model
    if given:
        return [folds.given_scores(model_path(given), run.trial_pairs[0], stage(progress, _SCORING, 0, 1))], [given]
    paths = folds.trained([split.world for split in run.splits], progress)
    edges = np.linspace(0.55, 1, len(paths) + 1).tolist()
    scored = [
        folds.own_scores(path, trial_pairs, stage(progress, _SCORING, *edges[fold : fold + 2]))
        for fold, (path, trial_pairs) in enumerate(zip(paths, run.trial_pairs, strict=True))
    ]
    return [scores for scores, _ in scored], [str(path) for _, path in scored]


def _vector_scores(run: _Run, progress: Progress) -> list[dict[str, Floats]]:
    from threadpoolctl import threadpool_limits

    rows, by_fold = np.array([item.vector for item in run.items], np.float64), []
    for fold, trial_pairs in enumerate(run.trial_pairs):
        scores: dict[str, Floats] = {key: np.full(len(trial_pairs.probe), np.nan) for key in (KEY, "cosine")}
        model = run.given_vectors
        if model is None and can_learn_variation(run.world(fold)):
            model = fit_vectors(run.world(fold), run.study.settings)
        with threadpool_limits(1):
            reduced = model.reduction.apply(rows) if model else rows
            for start in range(0, len(trial_pairs.probe), _PAIRS_AT_ONCE):
                progress(_SCORING, (fold + start / len(trial_pairs.probe)) / len(run.trial_pairs))
                block = slice(start, start + _PAIRS_AT_ONCE)
                first, second = trial_pairs.gallery[block], trial_pairs.probe[block]
                scores["cosine"][block] = Cosine().score_pairs(rows[first], rows[second])
                if model:
                    scores[KEY][block] = model.model.form.score_pairs(reduced[first], reduced[second])
        by_fold.append(scores)
    return by_fold


def _check_model(run: _Run) -> Iterator[str]:
    """Refuses a given model that does not suit the set, or that has seen its photos or people."""
    name, data = run.study.model, run.faces.data
    if name is None:
        return
    remedy = "Evaluate it on other people, or leave the model out to train in folds."
    if run.given_vectors is None:
        model = load_model(name)
        if not model.crop_kinds <= {*CROP_KINDS.values()}:
            raise InputError(f"{name}: uses a crop that a study does not make. Train the model again.")
        marks = model.trained_on
    else:
        vectors, columns = run.given_vectors, np.size(np.asarray(run.items[0].vector))
        if len(vectors.reduction.mean) != columns:
            raise InputError(
                f"{name}: is for embeddings of {len(vectors.reduction.mean)} numbers, and {data.source} has {columns}. "
                "Use embeddings from the same system."
            )
        marks = vectors.trained_on
    if name == "photos" and data.trains_built_in:
        raise InputError(f"{data.source}: the built-in model was trained on this set's people. {remedy}")
    if seen := [item.entry.name for item in run.items if photo_fingerprint(item.digest) in marks]:
        raise InputError(f"{name}: was trained on {len(seen)} of this set's photos, such as {seen[0]}. {remedy}")
    shared = sorted({item.entry.person for item in run.items if person_fingerprint(item.entry.person) in marks})
    # Any two sets may number their people alike.
    if named := [person for person in shared if not re.search(r"\d$", person)]:
        raise InputError(f"{name}: was trained on {len(named)} of this set's people, such as {named[0]}. {remedy}")
    if shared:
        yield (
            f"The model was trained on {len(shared)} people numbered as here, such as {shared[0]}. "
            "If they are the same people, these figures do not count."
        )


def _protocol_warnings(run: _Run, protocol: str, people: int) -> Iterator[str]:
    if without := people - len(pose_protocol.galleries(run.photo_table)):
        yield f"{without} of the {people} people have no frontal photo, so they are never enrolled."
    if run.study.settings.oracle == "leaky" and run.faces.has_photos:
        yield "IGM is leaky: its second photo is the genuine probe, so it has seen the answer."
    if run.study.model:
        return
    if protocol == "paper" and people != _PAPER_PEOPLE:
        yield f"The paper's protocol has {_PAPER_PEOPLE} people. These {people} are split in its proportions."
    yield from scarcity_warnings(run.world(0), run.study.settings)
    wanted = run.study.settings.descriptors or not run.faces.has_photos
    for fold in range(len(run.splits)):
        if wanted and not can_learn_variation(run.world(fold)):
            yield f"Fold {fold + 1} has no {TITLE}. {NOBODY_TWICE} from its world people."


def _describe(run: _Run, protocol: str) -> str:
    split, settings = run.splits[0], run.study.settings
    if run.study.model:
        sizes = f"{len(split.clients)} people, scored by the model {model_path(run.study.model).stem}"
    else:
        impostors = f"{len(split.impostors)} impostors" if protocol == "paper" else "who are each other's impostors"
        sizes = (
            f"{len(split.world)} world people and {len(split.clients)} clients, {impostors}; then the two groups swap"
        )
        options = [("weighted adaptation", settings.weighted_adaptation), ("T-norm", settings.t_norm)]
        sizes += "".join(f"; with {name}" for name, is_on in options if is_on and run.faces.has_photos)
    return f"{run.faces.data.layout}: {sizes}. Seed {settings.seed}."


def _content_digest(items: Sequence[Item], with_faces: bool = True) -> str:
    digest = hashlib.sha256()
    for item in items:
        digest.update(repr((item.digest, item.entry.person, item.entry.series, item.entry.spare, item.pose)).encode())
        for crop in item.crops.values() if with_faces else ():
            digest.update(crop.tobytes())
    return digest.hexdigest()
