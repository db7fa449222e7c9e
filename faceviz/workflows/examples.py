"""Example pairs, always of people that the built-in models were not trained on."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.data_sets import london
from faceviz.storage.photos.photo import Photo, read_photo
from faceviz.workflows.pair.compare import choose_model, compare_with
from faceviz.workflows.pair.subjects import AlignedFace, Subject, find_subject

if TYPE_CHECKING:
    from faceviz.engine.heads.render import RenderedHead

Contrast: TypeAlias = Literal["stranger", "pose"]

RENDERED_CREDIT = "Rendered heads: not real people."
_LONDON_CREDIT = "Face Research Lab London Set, DeBruine and Jones (2017), CC BY 4.0."

# The first example of each kind was picked because it gets a clear verdict. The ones after it were not picked.
_FIRST_LONDON_PAIR = {True: ("130", "130"), False: ("114", "019")}
# A typical stranger: against the first genuine gallery, the steps from GM to AM to WIAM match the average impostor's.
_FIRST_LONDON_STRANGER = "066"
_FIRST_RENDERED_PERSON = 18
_LONDON_YAW, _RENDERED_YAW = 45.0, 35.0
_LONDON_FAR_YAW, _RENDERED_FAR_YAW = 90.0, 65.0
_MORE_RENDERED_SHOTS = range(3, 7)

# (person, yaw, shot) of the pair that the window opens on. It is shipped, since rendering would slow the launch.
OPENING_PAIR: dict[tuple[int, float, int], Path] = {
    (_FIRST_RENDERED_PERSON, 0.0, 0): locations.resource("examples", "gallery.png"),
    (_FIRST_RENDERED_PERSON, _RENDERED_YAW, 1): locations.resource("examples", "probe.png"),
}


@dataclass(frozen=True, eq=False)
class Example:
    """An example pair. `more_gallery` loads further frontal photos of the gallery's person, by their names.

    An example restored from a workspace has no further photos, and may lack its gallery or probe.
    """

    gallery: Subject | None
    probe: Subject | None
    load_oracle: Callable[[], Subject] | None
    more_gallery: Mapping[str, Callable[[], Subject]]
    genuine: bool
    credit: str


# The opening example, from when it is being prepared until it is asked for.
_prepared: dict[tuple[bool, int, bool], Future[Example]] = {}


def prepare_opening_example(pool: Executor) -> None:
    """Start to load and score the example that the window opens on, which fills the caches of its comparison."""

    def prepare() -> Example:
        opening = _example(True, 0, False)
        if opening.gallery and opening.probe:
            with contextlib.suppress(InputError):
                compare_with(choose_model(None, opening.gallery.photo.rendered), opening.gallery, opening.probe)
        return opening

    _prepared[True, 0, False] = pool.submit(prepare)


def example(genuine: bool, number: int, rendered: bool) -> Example:
    """The `number`th pair: of real faces if London is installed, unless rendered heads are asked for."""
    prepared = _prepared.pop((genuine, number, rendered), None)
    return prepared.result() if prepared else _example(genuine, number, rendered)


def _example(genuine: bool, number: int, rendered: bool) -> Example:
    people = {} if rendered else _london_people()
    return _london_example(people, genuine, number) if len(people) > 1 else _rendered_example(genuine, number)


def second_probe(contrast: Contrast, number: int) -> tuple[Example, Subject]:
    """The `number`th genuine example and a second probe: a stranger, or the same person turned further."""
    people = _london_people()
    if len(people) > 1:
        client = _london_pair(people, True, number)[0]
        others = [name for name in people if name != client]
        first = others.index(_FIRST_LONDON_STRANGER) if _FIRST_LONDON_STRANGER in others else 0
        further = [shot for shot in _held_out() if (shot.person, shot.yaw) == (client, _LONDON_FAR_YAW)]
        shots = further if contrast == "pose" else [people[others[(first + number) % len(others)]][1]]
        if shots:
            return _london_example(people, True, number), _load(shots[0])
    person = _FIRST_RENDERED_PERSON + number
    seen = (person, _RENDERED_FAR_YAW) if contrast == "pose" else (person + 1, _RENDERED_YAW)
    return _rendered_example(True, number), _rendered(*seen, shot=1)


def stranger_for(faces: Sequence[AlignedFace], number: int) -> tuple[Subject, str]:
    """The `number`th stranger to these faces, at the last one's yaw, and the credit for the photo.

    It is a rendered head if they are rendered too, or if London is not installed.
    """
    yaw, taken = faces[-1].face.yaw, {Path(face.name).stem.split("_")[0] for face in faces}
    view = min(london.LONDON_VIEWS.values(), key=lambda each: abs(each - yaw))
    shots = [shot for shot in _held_out() if (shot.yaw, shot.series) == (view, 0) and shot.person not in taken]
    shots.sort(key=lambda shot: shot.person < _FIRST_LONDON_STRANGER)
    if shots and not faces[-1].rendered and (subject := _load(shots[number % len(shots)])).face:
        return subject.with_yaw(yaw), _LONDON_CREDIT
    person = max([_FIRST_RENDERED_PERSON, *(face.scene.person for face in faces if face.scene)]) + 1 + number
    return _rendered(person, min(max(yaw, -90), 90), shot=1).with_yaw(yaw), RENDERED_CREDIT


def _held_out() -> list[london.Shot]:
    return london.hold_out(london.london(locations.london_path()))[1]


def _london_people() -> dict[str, list[london.Shot]]:
    """Each held-out person's gallery, probe and second turned photo, then the smiling frontal if it is there."""
    wanted = ((0.0, 0), (_LONDON_YAW, 0), (_LONDON_YAW, 1))
    smiling = (0.0, 1)
    held_out = _held_out()
    shots = {(shot.person, shot.yaw, shot.series): shot for shot in held_out}
    return {
        person: [shots[person, *view] for view in (*wanted, smiling) if (person, *view) in shots]
        for person in sorted({shot.person for shot in held_out})
        if all((person, *view) in shots for view in wanted)
    }


def _london_pair(people: dict[str, list[london.Shot]], genuine: bool, number: int) -> list[str]:
    """The names of the `number`th pair's people: the gallery's, then the probe's."""
    names = list(people)
    first = _FIRST_LONDON_PAIR[genuine]
    places = [names.index(name) for name in first] if {*first} <= {*names} else [0, int(not genuine)]
    return [names[(place + number) % len(names)] for place in places]


def _london_example(people: dict[str, list[london.Shot]], genuine: bool, number: int) -> Example:
    client, claimant = _london_pair(people, genuine, number)
    gallery, _, oracle, *more = people[client]
    return Example(
        _load(gallery),
        _load(people[claimant][1]),
        partial(_load, oracle),
        {str(shot.path): partial(_load, shot) for shot in more},
        genuine,
        _LONDON_CREDIT,
    )


def _load(shot: london.Shot) -> Subject:
    return find_subject(read_photo(shot.path))


def rendered_subject(head: "RenderedHead", name: str = "") -> Subject:
    name, size = name or _head_name(head.scene.person), (head.scene.size, head.scene.size)
    return Subject(Photo(name, head.image, size, rendered=True, scene=head.scene), (head.face,), head.face)


def _head_name(person: int) -> str:
    return f"rendered head {person + 1}"


def _rendered(person: int, yaw: float, shot: int, name: str = "") -> Subject:
    if (path := OPENING_PAIR.get((person, yaw, shot))) and (face := (photo := read_photo(path)).exact_face):
        return Subject(replace(photo, name=_head_name(person), exact_face=None), (face,), face)
    from faceviz.engine.heads.render import render_head

    return rendered_subject(render_head(person, yaw, shot=shot), name)


def _rendered_example(genuine: bool, number: int) -> Example:
    client = _FIRST_RENDERED_PERSON + number
    more = {f"{_head_name(client)}, shot {shot}": shot for shot in _MORE_RENDERED_SHOTS}
    return Example(
        _rendered(client, 0.0, 0),
        _rendered(client + (not genuine), _RENDERED_YAW, 1),
        partial(_rendered, client, _RENDERED_YAW, 2),
        {name: partial(_rendered, client, 0.0, shot, name) for name, shot in more.items()},
        genuine,
        RENDERED_CREDIT,
    )
