"""Who trains the built-in photo model, and who gives its reference scores."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from faceviz.storage.data_sets import london
from faceviz.storage.data_sets.london import Shot
from training import public_sets
from training.samples import at_most

# Joint Bayesian cannot spare the much photographed, and people with one photo give no genuine pair.
_LFW_REFERENCE_PHOTOS, _LFW_MOST_PHOTOS = range(2, 7), 30


def splits(data: Path) -> dict[str, tuple[list[Shot], list[Shot]]]:
    """(training, reference) by set. Someone in both CFP and LFW goes by the LFW name, and has their role in CFP."""
    names, parts = public_sets.cfp_names_in_lfw(data), public_sets.cfp_split(public_sets.cfp(data / "cfp"))
    training, calibration, test = (
        [replace(shot, person=names.get(shot.person, f"cfp {shot.person}")) for shot in part] for part in parts
    )
    trains, held_out = {shot.person for shot in training}, {shot.person for shot in (*calibration, *test)}
    lfw = public_sets.lfw(data / "lfw", "peopleDevTrain.txt")
    counts = Counter(shot.person for shot in london.hold_out(lfw)[1] if shot.person not in trains)
    lfw = [shot for shot in lfw if shot.person not in held_out]
    return {
        "london": london.hold_out(london.london(data / "london")),
        "pointing04": london.hold_out(public_sets.pointing04(data / "pointing04")),
        "lfw": (
            at_most(_LFW_MOST_PHOTOS, (shot for shot in lfw if counts[shot.person] not in _LFW_REFERENCE_PHOTOS)),
            [shot for shot in lfw if counts[shot.person] in _LFW_REFERENCE_PHOTOS],
        ),
        "cfp": (training, calibration),
    }
