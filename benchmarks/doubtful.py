"""Turned photos, covered faces and impossible points, on people that the inspector has not seen.

python -m benchmarks.doubtful DATA_DIR YUNET_FILE [--sunglasses LIST]

LIST names LFW photos of different people in sunglasses, as PERSON/FILE.
The built-in finder is slower, and gets every third photo.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import typer

from benchmarks.doubtful_photos import OCCLUDERS, CachedFinder, held_out_sets
from faceviz.engine.arrays import Pixels
from faceviz.engine.faces.face import TURNS, FaceFinder
from faceviz.engine.faces.finding.frames import frame_of, to_frame
from faceviz.engine.faces.quality import Quality
from faceviz.engine.faces.rotation import to_upright
from faceviz.engine.methods.free_parts.patches import PatchGrid
from faceviz.engine.model import Model
from faceviz.storage.data_sets.london import Shot
from faceviz.storage.models.face_finders import load_builtin_finder, load_yunet
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import photo_from_array
from faceviz.workflows.pair.compare import compare_aligned
from faceviz.workflows.pair.subjects import AlignedFace, Subject, align_subject, find_subject, quality_of
from training.samples import named_subject

_STRANGERS = 12


def covered_flags(shots: Iterable[Shot], finder: FaceFinder) -> list[bool | None]:
    """Whether each photo gets the warning `covered`. It is None where no face is found."""
    qualities = (_quality(named_subject(shot, finder)) for shot in shots)
    return [None if each is None else each.cover is not None for each in qualities]


def _quality(subject: Subject) -> Quality | None:
    return quality_of(subject.photo, subject.face) if subject.face else None


def _found_in(pixels: Pixels, finder: FaceFinder) -> Subject:
    subject = find_subject(photo_from_array(pixels, "altered"), finder)
    return replace(subject, face=subject.central_face)


def _is_set_upright(upright: Subject, quarters: int, finder: FaceFinder) -> bool:
    """Whether the turned photo gets the upright one's points, and so its verdict; or like it has no face."""
    turned = _found_in(np.rot90(upright.photo.pixels, -quarters), finder)
    if upright.face is None or turned.face is None:
        return upright.face is turned.face
    points = to_upright(turned.face.array, TURNS[quarters], turned.photo.size)
    return turned.face.turn == TURNS[(quarters + upright.face.turn // 90) % 4] and np.allclose(
        points, upright.face.array
    )


def _ordinary_row(subjects: Sequence[Subject], turn_every: int, finder: FaceFinder) -> list[object]:
    qualities = [each for each in map(_quality, subjects) if each]
    turned = [_is_set_upright(each, quarters, finder) for each in subjects[::turn_every] for quarters in (1, 2, 3)]
    return [
        len(subjects),
        sum(not finder.find(each.photo.grey) for each in subjects),
        sum(each.face is None for each in subjects),
        sum(bool(each.face and each.face.turn) for each in subjects),
        sum(each.cover is not None for each in qualities),
        sum("misplaced" in each.flaws for each in qualities),
        f"{np.mean(turned):.1%} of {len(turned)}",
    ]


def _covered_patches(face: AlignedFace, model: Model) -> list[int]:
    if face.cover is None:
        return []
    grid = PatchGrid.over(face.crop, model.worlds.recipe.patches)
    centres = np.array([grid.corner(patch) for patch in range(grid.count)]) + (grid.size - 1) / 2
    in_photo = to_frame(model.worlds.recipe.crop.transform(face.face), centres)
    return np.flatnonzero(face.cover.hides(to_frame(frame_of(face.face.array), in_photo))).tolist()


def _covered_row(subjects: Sequence[Subject], strangers: int) -> list[object]:
    """Pair the first `strangers`. Only the patch rules can leave patches out, so WIAM stands for that choice."""
    model, found = load_model("photos"), [each for each in subjects if each.face]
    faces, same = [align_subject(each, model) for each in found[:strangers]], []
    for gallery, probe in combinations(faces, 2):
        unwarned = model, [replace(gallery, quality=Quality())], replace(probe, quality=Quality())
        plain = compare_aligned(*unwarned)
        masked = compare_aligned(*unwarned, masked=_covered_patches(probe, model))
        verdicts = plain.verdict, plain.scores["wiam"].verdict, masked.scores["wiam"].verdict
        same.append([each == "same" for each in (*verdicts, compare_aligned(model, [gallery], probe).verdict)])
    qualities = [each for each in map(_quality, found) if each]
    counts = len(subjects), len(found), sum(each.cover is not None for each in qualities), len(same)
    return [*counts, *(f"{rate:.0%}" for rate in np.mean(same or [[False] * 4], axis=0))]


def _print(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main(data: Path, yunet: Path, sunglasses: Path | None = None) -> None:
    finders = {
        "YuNet": (CachedFinder(load_yunet(yunet), "yunet"), 1),
        "Built-in": (CachedFinder(load_builtin_finder(), "builtin"), 3),
    }
    sets = held_out_sets(data)
    _print("Finder", "Set", "Photos", "Missed by the finder", "No face", "Turned", "Covered", "Points", "Set upright")
    for name, (finder, every) in finders.items():
        for title, shots in sets.items():
            subjects = [named_subject(shot, finder) for shot in shots[::every]]
            _print(name, title, *_ordinary_row(subjects, (3 if title == "CFP profile" else 9) // every, finder))

    listed = sunglasses.read_text(encoding="utf-8").split() if sunglasses else []
    _print("Finder", "Set", "Photos", "Found", "Covered", "Pairs", "Same", "WIAM", "WIAM, left out", "Withheld")
    for name, (finder, every) in finders.items():
        if listed:
            real = [named_subject(Shot(data / "lfw" / photo, "", None), finder) for photo in listed]
            _print(name, "Real sunglasses", *_covered_row(real, len(real)))
        # The drawings follow YuNet's points on the bare face.
        shots = sets["CFP frontal"][:: 9 * every] + sets["CFP profile"][:: 18 * every]
        bare = [named_subject(shot, finders["YuNet"][0]) for shot in shots]
        for title, draw in OCCLUDERS.items():
            drawn = [_found_in(draw(each.photo.pixels, each.face), finder) for each in bare if each.face]
            _print(name, title, *_covered_row(drawn, _STRANGERS))


if __name__ == "__main__":
    typer.run(main)
