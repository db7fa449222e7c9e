"""Adding a face network to a finished model, with references from the user's people. The rest stays as it is."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints, Pixels
from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.evaluation.reference import ADJUSTED, FEWEST_GENUINE_TRIALS, OWN_KIND, Band
from faceviz.engine.evaluation.reference_trials import reference_bands
from faceviz.engine.faces.crops import Crop
from faceviz.engine.faces.face import to_grey
from faceviz.engine.heads.render import render_head
from faceviz.engine.methods.joint_bayes.system import FISHER
from faceviz.engine.methods.networks import graph
from faceviz.engine.methods.networks.conventions import Tried, try_conventions, with_cut
from faceviz.engine.methods.networks.cosine import NetworkCosine
from faceviz.engine.methods.networks.fusion import NetworkFusion, fit_fusion, own_scores
from faceviz.engine.methods.networks.network import CHANNEL_ORDERS, PIXEL_RANGES, ChannelOrder, Network, PixelRange
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.engine.methods.setting import Setting
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.tasks import stage
from faceviz.progress import Progress
from faceviz.storage.models.files import load_model, save_model
from faceviz.storage.models.network_files import read_network
from faceviz.storage.outputs import check_outputs
from faceviz.workflows.study.prepare.faces import prepare_faces, with_crops
from faceviz.workflows.study.prepare.given_model import seen_people
from faceviz.workflows.study.results import FaceSet, Item
from faceviz.workflows.study.run.calibrate import (
    Calibration,
    calibrate_model,
    calibration_trials,
    photo_set_of,
    require_enough,
    wrong_kind_warnings,
)
from faceviz.workflows.study.run.fitting import marks_of, photo_mark
from faceviz.workflows.study.run.references import adjusted_scores, score_trials, signatures_of
from faceviz.workflows.study.settings import Study
from faceviz.workflows.wording import band_name, listed

COSINE, FUSION = NetworkCosine.key, NetworkFusion.key

# Conventions are tried on this many people, with this many photos each. The average face is of this many photos.
_TRIED_PEOPLE, _TRIED_PHOTOS, _AVERAGED = 14, 3, 200
_MOST_PEOPLE = 120
# With fewer people to learn from, Joint Bayesian's covariances are shrunk to spheres, and so describe nobody.
_FEWEST_TO_LEARN_FROM, _MOST_LEARNED_PHOTOS, _SHRINKAGE = 20, 4000, 0.5


@dataclass(frozen=True)
class NetworkChoice:
    """A network's file. A pixel range or a channel order that is not given is found by trying."""

    path: Path
    pixel_range: PixelRange | None = None
    channel_order: ChannelOrder | None = None


@dataclass(frozen=True)
class AddedNetwork:
    """What adding a network found. `rates` has, for each band, the methods' equal error rates and which one decides."""

    base: str
    network: Network
    tried: Sequence[Tried]
    faces: FaceSet | None = None
    people: int = 0
    photos: int = 0
    rates: Sequence[tuple[Band, Mapping[str, float]]] = ()
    warnings: tuple[str, ...] = ()

    def sentences(self) -> list[str]:
        network, (best, *others) = self.network, self.tried
        layout, (rows, columns) = network.layout, network.grid
        whose = f"calibrated on {self.photos:,} photos of {self.people:,} people" if self.faces else "with no verdicts"
        how = "as given"
        if others:
            how = (
                f"which sets genuine pairs {best.separation:.1f} standard deviations from strangers; the next best, "
                f"{others[0].convention}, gives {others[0].separation:.1f}"
            )
        maps = f"exact, on {rows}×{columns} cells" if network.cut else "approximate, since its graph cannot be cut"
        return [
            f"Added {network.name} to {self.base}, {whose}. The other methods have not changed.",
            f"It takes {layout.width}×{layout.height} pixels as {best.convention}, {how}. Its maps are {maps}.",
            *(
                f"{band_name(band)}: {METHOD_NAMES.get(band.decider, 'the same method as before')} decides. "
                f"Equal error rates: {listed([f'{METHOD_NAMES[key]} {rate:.1%}' for key, rate in rates.items()])}."
                for band, rates in self.rates
            ),
        ]

    def as_json(self) -> dict[str, object]:
        network = self.network
        tried = [{**vars(each.convention), "separation": each.separation, "eer": each.eer} for each in self.tried]
        bands = [
            {"poses": band_name(band), "eer": rates, "decider": band.decider or None} for band, rates in self.rates
        ]
        found = {"name": network.name, "digest": network.digest, **vars(network.layout), **vars(network.convention)}
        return {"network": found | {"exact_maps": bool(network.cut), "tried": tried, "bands": bands}, "changes": []}


def network_choice(path: Path | None, pixel_range: str | None, channel_order: str | None) -> NetworkChoice | None:
    if path is None and (pixel_range or channel_order):
        raise InputError("A pixel range or a channel order belongs to a network. Give the network too.")
    ranges = Setting("pixel_range", "", "", choices=tuple(PIXEL_RANGES))
    orders = Setting("channel_order", "", "", choices=CHANNEL_ORDERS)
    given: Any = (
        value and setting.checked(str(value).lower())
        for setting, value in ((ranges, pixel_range), (orders, channel_order))
    )
    return NetworkChoice(path, *given) if path else None


def calibrate_or_add(
    study: Study, base: str, network: NetworkChoice | None, path: Path, progress: Progress
) -> Calibration | AddedNetwork:
    return (
        add_network(study, base, network, path, progress) if network else calibrate_model(study, base, path, progress)
    )


def add_network(study: Study, base: str, choice: NetworkChoice, path: Path, progress: Progress) -> AddedNetwork:
    """Save a copy of `base` with the network. If the study has no source, it gives scores and maps but no verdicts."""
    progress("Reading the network", 0.0)
    onnx_model, files, session, layout = open_network(choice.path)
    model = _without_a_network(load_model(base))
    check_outputs([path], [*files, *replace(study, model=base).inputs()])
    random, faces, items = np.random.default_rng(study.settings.seed), None, list[Item]()
    if study.source:
        photo_set_of(study)
        faces = with_crops(prepare_faces(study, progress), [*model.crop_kinds, layout.crop], progress)
        items, seen = faces.usable, seen_people(faces, model)[0]
        table, pairs = calibration_trials(model, items, study.settings.seed, _MOST_PEOPLE, last=seen)
        require_enough(faces, table, pairs, 0)
        crops, people, averaged = _samples(items, table.person, layout.crop, random)
    else:
        crops, people = _rendered_samples(layout.crop, progress)
        averaged = crops
    with _naming(choice.path):
        given = choice.pixel_range, choice.channel_order
        tried = try_conventions(session, layout, crops, people, given, stage(progress, "Trying conventions", 0, 0.2))
    network = Network(choice.path.name, onnx_model.SerializeToString(), layout, tried[0].convention)
    network = with_cut(network, onnx_model, averaged, stage(progress, "Cutting the network", 0.2, 0.3))
    model = replace(model, name=path.stem, trained={**model.trained, COSINE: network})
    added = AddedNetwork(load_model(base).name, network, tried, warnings=model.warnings)
    if faces:
        model, rates = _calibrated(model, items, seen, table, pairs, progress)
        photos = np.union1d(pairs.gallery, pairs.probe)
        model = replace(model, calibrated_on=model.calibrated_on | {photo_mark(items[each].digest) for each in photos})
        counts = len(np.unique(table.person[photos])), len(photos)
        warnings = (*model.warnings, *faces.warnings, *wrong_kind_warnings(model, base, items))
        added = AddedNetwork(added.base, network, tried, faces, *counts, rates, warnings)
    progress("Saving the model", 0.98)
    save_model(path, model, {"calibrated_from": added.base, "network": network.digest})
    return added


def open_network(path: Path) -> tuple[Any, list[Path], Any, graph.Layout]:
    """A network's graph, its files, a session and its layout. A file that is no face network is refused here."""
    with _naming(path):
        onnx_model, files = read_network(path)
        session = graph.open_session(onnx_model)
        return onnx_model, files, session, graph.layout_of(session)


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _without_a_network(model: Model) -> Model:
    own = {key + ending for key in (COSINE, FUSION) for ending in ("", ADJUSTED)}
    bands = (
        replace(band, references={key: each for key, each in band.references.items() if key not in own}, decider="")
        for band in model.bands
    )
    return replace(model.without(*own), bands=tuple(band for band in bands if band.references))


def _samples(
    items: Sequence[Item], people: Ints, crop: Crop, random: np.random.Generator
) -> tuple[Pixels, Ints, Pixels]:
    """Crops to try conventions on, with their people, and crops to average. Profiles come last."""
    by_turn = sorted(random.permutation(len(items)), key=lambda photo: abs(items[photo].yaw) // 55)
    chosen = random.permutation(np.flatnonzero(np.bincount(people) > 1))[:_TRIED_PEOPLE]
    tried = [
        photo for person in chosen for photo in [each for each in by_turn if people[each] == person][:_TRIED_PHOTOS]
    ]
    crops = (
        np.array([items[photo].crops[crop] for photo in each])
        for each in (tried, random.permutation(len(items))[:_AVERAGED])
    )
    return next(crops), people[tried], next(crops)


def _rendered_samples(crop: Crop, progress: Progress) -> tuple[Pixels, Ints]:
    crops, people = [], np.arange(_TRIED_PEOPLE).repeat(_TRIED_PHOTOS)
    for number, person in enumerate(people.tolist()):
        progress("Rendering heads to try it on", number / len(people))
        head = render_head(person, 20.0 * (number % _TRIED_PHOTOS - 1), shot=number % _TRIED_PHOTOS, size=224)
        crops.append(crop.cut(head.image if crop.colour else to_grey(head.image), head.face))
    return np.array(crops), people


def _calibrated(
    model: Model, items: Sequence[Item], seen: set[str], table: PhotoTable, pairs: TrialPairs, progress: Progress
) -> tuple[Model, list[tuple[Band, Mapping[str, float]]]]:
    """The model with the fusion, and with both methods' references. The cosine's are from everyone, since it learns
    from nobody; the fusion's are from people whom neither of its parts has met."""
    network, rival = model.trained[COSINE], model.control and model.control.system.key
    scorers = replace(model, trained={key: model.trained[key] for key in (rival, COSINE) if key})
    scores = score_trials(scorers, items, pairs, np.empty(0, int), stage(progress, "Scoring the pairs", 0.3, 0.75))
    is_learned = _learners(table.person, np.array([item.entry.person in seen for item in items]))
    is_fair = ~(is_learned[pairs.gallery] | is_learned[pairs.probe])
    is_impostor = is_fair & (table.person[pairs.gallery] != table.person[pairs.probe])
    if rival == FISHER and is_impostor.sum() >= FEWEST_GENUINE_TRIALS:
        learning = stage(progress, "Learning from the embeddings", 0.75, 0.85)
        can_learn = np.count_nonzero(np.bincount(table.person[is_learned]) > 1) >= _FEWEST_TO_LEARN_FROM
        photos = np.flatnonzero(is_learned | (not can_learn))[:_MOST_LEARNED_PHOTOS]
        learners = [items[photo] for photo in photos]
        known = network.units(learners, learning), np.array([item.pose for item in learners]), table.person[photos]
        fusion = fit_fusion(network, model.trained[FISHER], *known, _SHRINKAGE if can_learn else 1.0)
        both = np.array([own_scores(fusion, items, pairs, learning), scores[FISHER]])
        fusion = replace(fusion, weights=1 / np.maximum(both[:, is_impostor].std(axis=1), 1e-9))
        scores[FUSION] = np.where(is_fair, fusion.weights @ both, np.nan)
        marks = marks_of([item for item, learned in zip(items, is_learned, strict=True) if learned])
        model = replace(model, trained={**model.trained, FUSION: fusion}, trained_on=model.trained_on | marks)
    signatures = None
    if control := model.control:
        photos = np.union1d(pairs.gallery, pairs.probe)
        signatures = signatures_of(control, items, photos, stage(progress, "Measuring what pairs share", 0.85, 0.98))
    own = {key: scores[key] for key in (COSINE, FUSION) if key in scores}
    own |= adjusted_scores(model, table, pairs, own, signatures)
    contest = {key: scores[key] for key in (COSINE, FUSION, rival) if key in scores}
    return _with_references(model, table, pairs, own, contest, is_fair)


def _learners(people: Ints, is_seen: Bools) -> Bools:
    """The photos that the fusion may learn from: of people whom the model has met, and if those are few, a third."""
    unseen = np.unique(people[~is_seen])
    is_short = len(np.unique(people[is_seen])) < _FEWEST_TO_LEARN_FROM and len(unseen) >= 3 * _FEWEST_TO_LEARN_FROM
    return is_seen | np.isin(people, unseen[::3] if is_short else [])


def _with_references(
    model: Model,
    table: PhotoTable,
    pairs: TrialPairs,
    own: Mapping[str, Floats],
    contest: Mapping[str, Floats],
    is_fair: Bools,
) -> tuple[Model, list[tuple[Band, Mapping[str, float]]]]:
    """Add the `own` scores to the model's bands. In each, the fewest errors on the same pairs decide."""

    def bands_of(scores: Mapping[str, Floats]) -> dict[Any, Band]:
        found = reference_bands(table, pairs, scores, np.full(len(is_fair), OWN_KIND), FEWEST_GENUINE_TRIALS)
        return {band.poses: band for band in found}

    # Where too few pairs are new to every method, all count. That flatters only the model's own.
    contests = bands_of(contest) | bands_of({key: np.where(is_fair, each, np.nan) for key, each in contest.items()})
    bands, report = {band.poses: band for band in model.bands}, list[tuple[Band, Mapping[str, float]]]()
    for poses, new in bands_of(own).items():
        rates = {key: reference.worst_eer for key, reference in contests[poses].references.items()}
        old, best = bands.get(poses, replace(new, references={})), min(rates, key=rates.__getitem__)
        bands[poses] = replace(old, references={**old.references, **new.references}, decider=best * (best in own))
        report.append((bands[poses], rates))
    return replace(model, bands=tuple(bands.values())), report
