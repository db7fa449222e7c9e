"""Example pairs, always of people that the built-in models were not trained on."""

from collections.abc import Callable
from dataclasses import dataclass

from faceviz.engine.faces.heads import render_head
from faceviz.storage import locations, public_sets
from faceviz.storage.photos import Photo, read_photo
from faceviz.workflows.subjects import Subject, find_subject

# The first example of each kind was picked because it gets a clear verdict. The ones after it were not picked.
_FIRST_LONDON_PAIR = {True: ("130", "130"), False: ("114", "019")}
_FIRST_RENDERED_PERSON = 18
_LONDON_YAW, _RENDERED_YAW = 45.0, 35.0


@dataclass(frozen=True)
class Example:
    gallery: Subject
    probe: Subject
    load_oracle: Callable[[], Subject]
    genuine: bool
    credit: str


def example(genuine: bool, number: int, rendered: bool) -> Example:
    """The `number`th pair: of real faces if London is installed, unless rendered heads are asked for."""
    people = {} if rendered else _london_people()
    return _london_example(people, genuine, number) if len(people) > 1 else _rendered_example(genuine, number)


def _london_people() -> dict[str, list[public_sets.Shot]]:
    """Each held-out person's gallery, probe and second turned photo."""
    wanted = ((0.0, 0), (_LONDON_YAW, 0), (_LONDON_YAW, 1))
    _, held_out = public_sets.hold_out(public_sets.london(locations.london_path()))
    shots = {(shot.person, shot.yaw, shot.series): shot for shot in held_out}
    return {
        person: [shots[person, *view] for view in wanted]
        for person in sorted({shot.person for shot in held_out})
        if all((person, *view) in shots for view in wanted)
    }


def _london_example(people: dict[str, list[public_sets.Shot]], genuine: bool, number: int) -> Example:
    names = list(people)
    first = _FIRST_LONDON_PAIR[genuine]
    places = [names.index(name) for name in first] if {*first} <= {*names} else [0, int(not genuine)]
    client, claimant = (names[(place + number) % len(names)] for place in places)

    def subject(person: str, view: int) -> Subject:
        return find_subject(read_photo(people[person][view].path))

    source = "Face Research Lab London Set, DeBruine and Jones (2017), CC BY 4.0."
    return Example(subject(client, 0), subject(claimant, 1), lambda: subject(client, 2), genuine, source)


def _rendered_example(genuine: bool, number: int) -> Example:
    def subject(person: int, yaw: float, shot: int) -> Subject:
        head = render_head(person, yaw, shot=shot)
        height, width = head.image.shape[:2]
        photo = Photo(f"rendered head {person + 1}", head.image, (width, height), rendered=True)
        return Subject(photo, (head.face,), head.face)

    client = _FIRST_RENDERED_PERSON + number
    return Example(
        subject(client, 0.0, 0),
        subject(client + (not genuine), _RENDERED_YAW, 1),
        lambda: subject(client, _RENDERED_YAW, 2),
        genuine,
        "Rendered heads: not real people.",
    )
