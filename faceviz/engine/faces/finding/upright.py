"""Finding faces in a photo that may lie on its side or upside down.

Both finders report faces in overturned photos, with a mouth for the eyes. The inspector tells those from real ones.
"""

from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Pixels
from faceviz.engine.faces.face import TURNS, Face, FaceFinder, Turn, to_grey
from faceviz.engine.faces.finding.frames import frame_of, roll_of
from faceviz.engine.faces.finding.search import SMALLEST_PHOTO
from faceviz.engine.faces.inspector import Inspector
from faceviz.engine.faces.rotation import face_in_file, nearest_turn, upright_pixels

# Log odds: those that end the search, the least that a turned photo needs, and its least lead over the unturned one.
_SURE, _LEAST_TO_TURN, _MARGIN_TO_TURN = 6.0, 2.0, 2.0
# A near miss loses these log odds, and counts only if it is large: small ones are mostly ears and hair.
_NEAR_MISS_COST, _SMALLEST_NEAR_MISS = 4.5, 0.2
# The inspector sees every face levelled, so a lean of these degrees costs these log odds.
_LEANS, _LEAN_COSTS = (30.0, 45.0, 60.0, 90.0), (0.0, 4.0, 15.0, 30.0)
_FACES_INSPECTED = 4


@dataclass(frozen=True)
class _Attempt:
    """The faces found once a `turn` is undone, with the best one's log odds and its roll in radians."""

    turn: Turn
    faces: list[Face]
    odds: float = -np.inf
    roll: float = 0.0


def find_upright(image: Pixels, finder: FaceFinder, inspector: Inspector) -> list[Face]:
    """Every face, largest first, in the image's own pixels. Other turns are tried only if the image is doubtful."""
    grey = to_grey(image)
    as_it_lies = best = _attempt(grey, 0, finder, inspector)
    # A finder may follow a face onto its side, and so show which turn to try first.
    hinted = nearest_turn(as_it_lies.roll) or (180 if as_it_lies.faces else 90)
    for turn in sorted(TURNS[1:], key=lambda turn: turn != hinted):
        if best.odds >= _SURE:
            break
        attempt = _attempt(grey, turn, finder, inspector)
        if attempt.odds > max(best.odds, _LEAST_TO_TURN, as_it_lies.odds + _MARGIN_TO_TURN):
            best = attempt
    if not best.faces:
        return _covered_face(grey, finder, inspector)
    return [face_in_file(face, best.turn, (grey.shape[1], grey.shape[0])) for face in best.faces]


def _covered_face(grey: Pixels, finder: FaceFinder, inspector: Inspector) -> list[Face]:
    """The best guess that is surely a covered face, if any. A bare face is not taken: its points are too rough."""
    guesses = finder.guess(grey) if min(grey.shape) >= SMALLEST_PHOTO else []
    seen = ((face, inspector.inspect(grey, face.array)) for face in guesses)
    covered = {face: each.face_odds for face, each in seen if min(each.face_odds, each.part_odds.max()) >= _SURE}
    return [max(covered, key=covered.__getitem__)] if covered else []


def _attempt(grey: Pixels, turn: Turn, finder: FaceFinder, inspector: Inspector) -> _Attempt:
    upright = upright_pixels(grey, turn)
    faces, near_misses = finder.search(upright)
    large = [face for face in near_misses if face.size >= _SMALLEST_NEAR_MISS * min(grey.shape)]
    judged = []
    for face in faces[:_FACES_INSPECTED] or large:
        roll = roll_of(frame_of(face.array))
        cost = float(np.interp(abs(np.degrees(roll)), _LEANS, _LEAN_COSTS)) + (0 if faces else _NEAR_MISS_COST)
        judged.append(_Attempt(turn, faces or [face], inspector.inspect(upright, face.array).face_odds - cost, roll))
    # A near miss needs higher odds in a turned photo, since each turn is another chance for a false face.
    needed = _NEAR_MISS_COST if turn else 0
    believed = (attempt for attempt in judged if faces or attempt.odds > needed)
    return max(believed, key=lambda attempt: attempt.odds, default=_Attempt(turn, []))
