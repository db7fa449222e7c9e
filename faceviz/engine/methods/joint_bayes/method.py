"""Joint Bayesian systems as methods: for frontal faces, across poses, and on Fisher vectors."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from faceviz.engine.arrays import Arrays, Floats, Ints
from faceviz.engine.evaluation.pose_protocol import TrialPairs
from faceviz.engine.faces.crops import CropKind, Crops
from faceviz.engine.faces.face import Face
from faceviz.engine.methods.base import Cropped, Method, OnCurve, Plan, Style, TrainingSet
from faceviz.engine.methods.descriptors.histograms import DESCRIPTORS
from faceviz.engine.methods.descriptors.views import BROW_TO_CHIN, CHEEK, CHEEK_AND_MIDLINE, FACE, MIDLINE
from faceviz.engine.methods.joint_bayes import stored, system
from faceviz.engine.methods.joint_bayes.breakdown import Breakdown, JointScore, pair_scores, reference_key
from faceviz.engine.methods.joint_bayes.reduction import can_learn_variation
from faceviz.engine.methods.joint_bayes.system import Encoding, System
from faceviz.engine.methods.setting import Setting
from faceviz.engine.schemas import Json
from faceviz.pools.tasks import OnFraction, run_watched

if TYPE_CHECKING:
    from faceviz.engine.methods.joint_bayes.training import Faces, SystemRecipe

DIMENSIONS = Setting("dimensions", 300, "The most that PCA keeps of each descriptor", least=1, most=2000, step=50)
_DESCRIPTORS = Setting(
    "descriptors", ("sift", "lbp", "le"), "Joint Bayesian's descriptors. `none` leaves it out", choices=(*DESCRIPTORS,)
)
_CROPS_PER_TASK, _PAIRS_AT_ONCE = 48, 4096
# A Fisher vector takes as long to train as this many histogram descriptors.
_FISHER_COST = 5


class SystemMethod(Method[System, Encoding]):
    """A Joint Bayesian system as a method. `note` is for the page's help."""

    note: ClassVar[str] = ""
    is_across_poses: ClassVar[bool] = False
    settings, decimals, explained_as = (_DESCRIPTORS, DIMENSIONS), 1, JointScore

    def adapted(self, recipe: "SystemRecipe") -> "SystemRecipe":
        """This method's recipe, from the one for frontal faces."""
        return recipe

    def plan(self, data: TrainingSet) -> Plan[System] | None:
        from faceviz.engine.methods.joint_bayes.training import Faces, SystemRecipe

        settings, table = data.settings, data.table
        if not (settings.descriptors and can_learn_variation(table.person)):
            return None
        recipe = self.adapted(SystemRecipe(tuple(dict.fromkeys(settings.descriptors)), settings.dimensions))
        crops = {view: np.array([face.crops[view] for face in data.faces]) for view in recipe.views.values()}
        conditions = np.rint(np.abs(table.pose) / 45).astype(int) * (not self.is_across_poses)
        task = partial(_fit, Faces(crops, table.person, table.pose, conditions), recipe, settings.seed, data.on_curve)
        return Plan([(task, len(data.faces) * (len(recipe.descriptors) or _FISHER_COST) * len(crops))])

    def describe(self, trained: System, face: Cropped) -> Encoding:
        assert face.face
        return trained.encode(face.crops, face.face)

    def score(self, trained: System, galleries: Sequence[Encoding], probe: Encoding) -> float:
        return self.explain(trained, galleries, probe).score

    def explain(self, trained: System, galleries: Sequence[Encoding], probe: Encoding) -> Breakdown:
        return Breakdown(trained, galleries, probe)

    def crops_of(self, trained: System) -> Sequence[CropKind]:
        return [*dict.fromkeys([trained.canvas, *trained.views])]

    def to_stored(self, trained: System) -> tuple[Json, Arrays]:
        return stored.system_members(trained)

    def from_stored(self, entry: Json, arrays: Arrays) -> System:
        return stored.read_system(self.key, entry, arrays)

    def check_stored(self, trained: System) -> None:
        stored.try_out(trained)

    def while_dragging(self, trained: System) -> System:
        return trained.in_single_precision

    def template(self, trained: System, description: Encoding) -> Floats:
        return description.coordinates

    def score_templates(
        self, trained: System, templates: Floats, probe: Encoding, on_fraction: OnFraction
    ) -> dict[str, Floats]:
        form = trained.joined.form.weighted(trained.weights)
        return {self.key: form.against(templates, probe.coordinates) + trained.bias}

    def score_trials(
        self,
        trained: System,
        faces: Sequence[Cropped],
        pairs: TrialPairs,
        in_full: Ints,
        on_fraction: OnFraction,
        known: Mapping[str, Floats],
    ) -> dict[str, Floats]:
        """The scores by label. The variants and the baselines score only the trials `in_full`."""
        from threadpoolctl import threadpool_limits

        photos = np.union1d(pairs.gallery, pairs.probe)
        cut = [({view: faces[photo].crops[view] for view in trained.views}, faces[photo].face) for photo in photos]
        tasks = [
            partial(_encode, trained, cut[at : at + _CROPS_PER_TASK]) for at in range(0, len(cut), _CROPS_PER_TASK)
        ]
        # On threads: sending a large system to another process with each task would hold up the window.
        coordinates, rows = map(np.vstack, zip(*run_watched(tasks, [1] * len(tasks), on_fraction), strict=True))
        first, second = np.searchsorted(photos, pairs.gallery), np.searchsorted(photos, pairs.probe)
        scores: dict[str, Floats] = {}
        for trials, everything in ((np.arange(len(first)), False), (in_full, True)):
            for block in np.array_split(trials, len(trials) // _PAIRS_AT_ONCE + 1):
                a, b = first[block], second[block]
                with threadpool_limits(1):
                    minor = (rows[a], rows[b]) if everything else None
                    found = pair_scores(trained, coordinates[a], coordinates[b], minor)
                for name, values in found.items():
                    scores.setdefault(reference_key(trained, name), np.full(len(first), np.nan))[block] = values
        return scores


class JointBayes(SystemMethod):
    key, title, meaning = system.KEY, system.TITLE, "made for frontal faces"
    style, cell_reach = Style("purple", "p", (7, 1.2, 1, 1.2, 1, 1.2)), 0.15
    crops, is_optional = (FACE,), False


class CrossPose(SystemMethod):
    key, title, meaning = system.CROSS_POSE, system.TITLES[system.CROSS_POSE], "made for turned faces"
    style, cell_reach, is_across_poses = Style("gold", "*", (4, 1, 4, 1, 1, 1)), 0.08, True
    crops = CHEEK, MIDLINE, CHEEK_AND_MIDLINE
    note = "is made for turned faces: it takes each pose's average face away, and looks at the head from hair to chin"

    def adapted(self, recipe: "SystemRecipe") -> "SystemRecipe":
        return recipe.across_poses()


class Fisher(SystemMethod):
    key, title, meaning = system.FISHER, system.TITLES[system.FISHER], "made for everyday photos"
    style, cell_reach, is_across_poses = Style("teal", "h", (7, 1, 3, 1)), 0.03, True
    crops = CHEEK_AND_MIDLINE, BROW_TO_CHIN
    note = (
        "joins the two papers: it says how a face's patches pull on each component of a world model. "
        "Click a patch to see the patches of the other face that share its components"
    )

    def adapted(self, recipe: "SystemRecipe") -> "SystemRecipe":
        return recipe.of_fisher_vectors()


def _fit(faces: "Faces", recipe: "SystemRecipe", seed: int, on_curve: OnCurve | None, report: OnFraction) -> System:
    from faceviz.engine.methods.joint_bayes.training import train_system

    def on_fit(title: str, course: Floats) -> None:
        if on_curve:
            on_curve(f"{system.TITLE}, {title}", tuple(course.tolist()))

    return train_system(faces, recipe, seed, report, on_fit)


def _encode(trained: System, cropped: Sequence[tuple[Crops, Face]], on_fraction: OnFraction) -> tuple[Floats, Floats]:
    faces = []
    for done, each in enumerate(cropped, 1):
        faces.append(trained.encode(*each))
        on_fraction(done / len(cropped))
    return np.array([face.coordinates for face in faces]), np.array([face.descriptions[0].row for face in faces])
