"""Rendered heads as the built-in Joint Bayesian model sees them: a person is an identity, and a shot a variation."""

import functools

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.crops import cut_crops
from faceviz.engine.faces.face import to_grey
from faceviz.engine.heads.render import render_head
from faceviz.engine.methods.joint_bayes.system import KEY
from faceviz.figures.charts.chart import Dots, Layer, Line, photo, rectangle
from faceviz.learn.demo import Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.demos.parts.faces import rendered_system
from faceviz.learn.demos.parts.prior import IDENTITY, PEOPLE_COLOURS, VARIATION, plane
from faceviz.learn.pictures import Grip, Handle, Row
from faceviz.workflows.examples import RENDERED_CREDIT

# Light and expression alone vary too little to see from the back of a room, so each shot also turns the head.
_YAWS = (0, 20, -35, 50)
_PEOPLE, _SHOTS, _SIZE = 3, len(_YAWS), 192
_MARGIN = 24
_TILE = _SIZE - 2 * _MARGIN


@functools.lru_cache(maxsize=2)
def _rendered_shots(seed: int) -> tuple[Pixels, Floats]:
    """A sheet with a row for each person, and each photo's coordinates (people, shots, k)."""
    heads = [
        [render_head(_PEOPLE * seed + person, yaw, shot=shot, size=_SIZE) for shot, yaw in enumerate(_YAWS)]
        for person in range(_PEOPLE)
    ]
    sheet = np.vstack([np.hstack([head.image[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] for head in row]) for row in heads])
    system = rendered_system(KEY)
    crops = [[(cut_crops(system.views, to_grey(head.image), head.face), head.face) for head in row] for row in heads]
    coordinates = [[system.encode(*each).coordinates for each in row] for row in crops]
    return sheet, np.array(coordinates)


def _people_and_shots(setting: Setting, person: int, shot: int) -> Outcome:
    sheet, coordinates = _rendered_shots(setting.seed)
    places = coordinates[..., :2]
    identity = rendered_system(KEY).joined.identity_part(coordinates[person - 1])[:2]
    face = places[person - 1, shot - 1]
    frames: list[Layer] = []
    layers: list[Layer] = []
    for row, colour in enumerate(PEOPLE_COLOURS[:_PEOPLE]):
        frames.append(Line(*rectangle(4, row * _TILE + 4, _SHOTS * _TILE - 8, _TILE - 8), colour, width=3))
        layers.append(Dots(places[row], colour, radius=4, opacity=0.8))
    frames.append(Line(*rectangle((shot - 1) * _TILE + 4, (person - 1) * _TILE + 4, _TILE - 8, _TILE - 8), width=4))
    frames.append(Handle(Grip("shot", -_TILE / 2, _TILE), Grip("person", -0.14 * _TILE, _TILE), "text"))
    layers += [
        Line((0, identity[0]), (0, identity[1]), IDENTITY, "μ", 2.5, arrow=True),
        Line((identity[0], face[0]), (identity[1], face[1]), VARIATION, "ε", 3),
        Dots([face], "text", "photo x", 4),
    ]
    numbers = {
        "identity_length": float(np.linalg.norm(identity)),
        "variation_length": float(np.linalg.norm(face - identity)),
    }
    panels = [
        photo("Three people, four shots", sheet, *frames, rendered=True),
        plane("Two of the model's numbers", layers, 1.25 * float(np.abs(places).max())),
    ]
    return Outcome(numbers, Row(panels), RENDERED_CREDIT)


DEMOS = [
    Demo(
        "people-and-shots",
        "Rendered heads along the two best directions of the built-in model's first descriptor.",
        [
            Slider("person", "Person", span(1, _PEOPLE), 1, on_picture=True),
            Slider("shot", "Shot", span(1, _SHOTS), 1, on_picture=True),
        ],
        [
            Number("identity_length", "the length of μ in the plane, as estimated from the person's shots", 1),
            Number("variation_length", "the length of ε in the plane", 1),
        ],
        _people_and_shots,
    )
]
