"""Error against pose: two groups of people take turns as world and clients, or a given model meets everyone."""

from collections.abc import Iterator

import numpy as np

from faceviz.engine.evaluation import pose_protocol
from faceviz.engine.evaluation.pose_protocol import Split, TrialPairs
from faceviz.engine.evaluation.trials import TrialTable
from faceviz.engine.methods.joint_bayes.system import TITLE
from faceviz.engine.methods.registry import BROKEN, LEAKY_IGM
from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage.models.files import load_model, model_path
from faceviz.workflows.study.analyse.grouping import group_labels
from faceviz.workflows.study.prepare.faces import prepare_faces, with_crops
from faceviz.workflows.study.prepare.given_model import check_given_model
from faceviz.workflows.study.results import FaceSet
from faceviz.workflows.study.run.fitting import (
    NOBODY_TWICE,
    can_learn_variation,
    items_of,
    photo_table_of,
    scarcity_warnings,
    wanted_methods,
)
from faceviz.workflows.study.run.folds import Folds
from faceviz.workflows.study.run.protocols import Protocol
from faceviz.workflows.study.run.train import usable_items

_PAPER_PEOPLE = 200


class Poses(Protocol):
    faces: FaceSet

    def folds(self, faces: FaceSet | None, progress: Progress) -> Iterator[TrialTable]:
        study, settings = self.study, self.study.settings
        self.faces = faces = faces or prepare_faces(study, progress)
        if faces.data.pairs:
            remedy = "Use `faceviz evaluate pairs`, or the protocol Listed pairs."
            raise InputError(f"{faces.data.source}: has a label for each pair, and names nobody. {remedy}")
        self._kind = faces.data.protocol if settings.protocol == "auto" else settings.protocol
        items = usable_items(faces, 2 if study.model else 5 if self._kind == "paper" else 4)
        if settings.group_by:
            group_labels(faces, settings.group_by)  # A wrong name is refused before the training.
        table, self.people = photo_table_of(items)
        self._table = table = pose_protocol.with_second_photos_spare(table) if settings.oracle == "second" else table
        splits, is_leaky = self._splits(), settings.oracle == "leaky"
        trial_pairs = [pose_protocol.draw_trials(table, split, settings.impostors, is_leaky) for split in splits]
        self._require_both_kinds(TrialPairs.joined(trial_pairs))
        if study.model:
            keys, warnings = check_given_model(study.model, faces)
            self.warnings += warnings
            self.faces = with_crops(faces, load_model(study.model, None).crop_kinds, progress)
            items = self.faces.usable
            self.files = {"model": model_path(study.model)}
        self.warnings += self._cautions(splits)
        self.poses, self.description = tuple(np.unique(table.pose).tolist()), self._describe(splits[0])
        self.titles = {LEAKY_IGM: "IGM (leaky)"}

        folds = Folds(items, table, settings)
        if study.model:
            found = folds.scored_by(study.model, keys, trial_pairs, progress)
        else:
            keys = wanted_methods(settings, faces.has_photos)
            found = folds.trained(keys, [split.world for split in splits], trial_pairs, progress)
        by_fold, self.fold_models = zip(*found, strict=True)
        scored = [key for key in by_fold[0] if not all(np.isnan(scores[key]).all() for scores in by_fold)]
        for pairs, scores in zip(trial_pairs, by_fold, strict=True):
            claimed, real = table.person[pairs.gallery], table.person[pairs.probe]
            yield TrialTable(
                claimed == real,
                {LEAKY_IGM if key == "igm" and is_leaky else key: scores[key] for key in scored},
                claimed,
                real,
                yaw=table.pose[pairs.probe],
                gallery=faces.numbers[pairs.gallery],
                probe=faces.numbers[pairs.probe],
                oracle=np.where(pairs.oracle < 0, -1, faces.numbers[pairs.oracle]),
            )

    def _splits(self) -> list[Split]:
        if not self.study.model:
            return pose_protocol.swapped_splits(len(self.people), self._kind, self.study.settings.seed)
        everyone = np.random.default_rng(self.study.settings.seed).permutation(len(self.people))
        return [Split(everyone[:0], everyone, everyone)]

    def _require_both_kinds(self, pairs: TrialPairs) -> None:
        genuine = self._table.person[pairs.gallery] == self._table.person[pairs.probe]
        if genuine.any() and not genuine.all():
            return
        lack = "genuine trial, since no client is photographed twice with one of the photos frontal"
        if genuine.any():
            lack = "impostor trial, since no impostor has a photo besides the frontal one that would enrol them"
        raise InputError(f"{self.faces.data.source}: gives no {lack}. Give a frontal photo and another of more people.")

    def _cautions(self, splits: list[Split]) -> Iterator[str]:
        settings, people = self.study.settings, len(self.people)
        if without := people - len(pose_protocol.galleries(self._table)):
            yield f"{without} of the {people} people have no frontal photo, so they are never enrolled."
        if settings.oracle == "leaky" and self.faces.has_photos:
            yield "IGM is leaky: its second photo is the genuine probe, so it has seen the answer."
        if self.study.model:
            return
        yield from BROKEN.values()
        if self._kind == "paper" and people != _PAPER_PEOPLE:
            yield f"The paper's protocol has {_PAPER_PEOPLE} people. These {people} are split in its proportions."
        worlds = [items_of(self.faces.usable, self._table, split.world) for split in splits]
        yield from scarcity_warnings(worlds[0], settings)
        for fold, world in enumerate(worlds, 1):
            if (settings.descriptors or not self.faces.has_photos) and not can_learn_variation(world):
                yield f"Fold {fold} has no {TITLE}. {NOBODY_TWICE} from its world people."

    def _describe(self, split: Split) -> str:
        settings, clients = self.study.settings, len(split.clients)
        if self.study.model:
            sizes = f"{clients} people, scored by the model {model_path(self.study.model).stem}"
        else:
            others = f"{len(split.impostors)} impostors" if self._kind == "paper" else "who are each other's impostors"
            sizes = f"{len(split.world)} world people and {clients} clients, {others}; then the two groups swap"
            options = [("weighted adaptation", settings.weighted_adaptation), ("T-norm", settings.t_norm)]
            sizes += "".join(f"; with {name}" for name, is_on in options if is_on and self.faces.has_photos)
        return f"{self.faces.data.layout}: {sizes}. Seed {settings.seed}."
