"""Photos that lie on their side or upside down: from the file's pixels to the upright picture's, and back.

A `size` is the file's width and height.
"""

from dataclasses import replace

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import TURNS, Face, Points, Turn, as_points, rotation
from faceviz.engine.faces.finding.frames import frame_of, roll_of


def upright_pixels(image: Pixels, turn: Turn) -> Pixels:
    return np.ascontiguousarray(np.rot90(image, turn // 90))


def upright_size(size: tuple[int, int], turn: Turn) -> tuple[int, int]:
    return (size[1], size[0]) if turn % 180 else size


def to_upright(points: Floats, turn: Turn, size: tuple[int, int]) -> Floats:
    return (points - _corner(turn, size)) @ rotation(turn)


def to_file(points: Floats, turn: Turn, size: tuple[int, int]) -> Floats:
    return points @ rotation(turn).T + _corner(turn, size)


def face_in_file(upright: Face, turn: Turn, size: tuple[int, int]) -> Face:
    return replace(upright, points=as_points(to_file(upright.array, turn, size)), turn=turn)


def nearest_turn(radians: float) -> Turn:
    return TURNS[round(radians / (np.pi / 2)) % 4]


def turn_of(points: Points) -> Turn:
    """The turn that five points show. Points in the wrong order show none, so that they are still refused."""
    array = np.array(points)
    across, down = array[3:].mean(axis=0) - array[:2].mean(axis=0)
    turn = nearest_turn(np.arctan2(-across, down))
    return turn if turn == nearest_turn(roll_of(frame_of(array))) else 0


def _corner(turn: Turn, size: tuple[int, int]) -> Floats:
    """The file's pixel that is the upright picture's first."""
    return np.subtract(size, 1.0) * (turn in (90, 180), turn in (180, 270))
