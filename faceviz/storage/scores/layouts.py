"""What a score file's columns mean, by their names or else by what the first rows hold."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from faceviz.engine.methods.registry import LABELS
from faceviz.errors import InputError, NoLabelsError
from faceviz.storage.data_sets.listing import is_photo_name
from faceviz.storage.data_sets.pair_lists import person_in
from faceviz.storage.tables.cells import (
    is_fraction,
    is_label,
    is_score,
    is_value,
    most,
    parse_label,
    plain_name,
    some,
)
from faceviz.storage.tables.chosen_columns import AUTOMATIC, Columns
from faceviz.storage.tables.csv_reader import Grid, TableLine
from faceviz.storage.tables.header_and_records import MOST_COLUMNS, Body, find_body, is_counted

BOB_CLAIMED, BOB_REAL = "bio_ref_subject_id", "probe_subject_id"

# What a column may be called, the surest name first.
_SCORES = ("scores?", "distance|similarity", r".*(score|distance|similarity).*")
_LABELS = (
    "label",
    "labels|y_true|y|(ground_?)?truth|gt|actual|true_label|is_?(same|genuine|match|target)|same_person|target_?type",
    "same|genuine|target|mated|class|type|key",
    "decision|match",  # The first is the truth in DeepFace's tables, but either may be a system's answer.
)
_SYSTEMS = "method|system|algorithm|matcher|model(_name)?"
_PEOPLE = ((BOB_CLAIMED, BOB_REAL), ("claimed_id", "real_id"), ("claimed", "real"))
_WHO = "(subject|person|speaker|identity)(_?id)?"
_OTHER_PEOPLE = (f"{_WHO}_?[1a]|(gallery|enroll?|ref|reference)_{_WHO}", f"{_WHO}_?[2b]|(probe|test)_{_WHO}")
_SIDE = "(file|file_?name|path|image|img|photo|face|utt|utterance|name|id)"
_TRIALS = (
    ("bio_ref_(key|template_id)", "probe_(key|template_id)"),
    (r"(gallery|enroll?(ment)?|ref(erence)?|model|left)(_?id|_path|_file)?", r"(probe|test|segment|query|right)\w*"),
    (f"{_SIDE}_?[1xa]", f"{_SIDE}_?[2yb]"),
    ("(trial|pair)(_?id|_name)?",),
)
_NEITHER = r"|unnamed:_0|index|id|fold|.*(yaw|age|time|threshold|quality|_id)"
_ANSWERS = "verdict|verified|accepted|correct|(y_)?pred.*"
_LONE_NUMBER = re.compile(r"\s*([-+−]?\d+(,\d+)?([eE][-+]?\d+)?|[^,]*)\s*")


@dataclass(frozen=True)
class Layout:
    """Which columns of a score file hold what. Columns count from 0, and -1 is the last of a row of any width.

    `names` name the trial. In a matrix, every cell from the first of `scores` on is a score of one system. `otherwise`
    is a second possible layout, when only the whole file can decide between the two.
    """

    body: Body
    scores: tuple[int, ...] = ()
    label: int | None = None
    people: tuple[int, ...] = ()
    names: tuple[int, ...] = ()
    system: int | None = None
    groups: tuple[int, ...] = ()
    is_matrix: bool = False
    otherwise: "Layout | None" = None
    doubts: tuple[str, ...] = ()

    @property
    def header(self) -> tuple[str, ...]:
        return self.body.header

    @property
    def width(self) -> int:
        return self.body.width

    @property
    def is_labelled(self) -> bool:
        return self.label is not None or bool(self.people) or (self.is_matrix and bool(self.names))

    def title(self, place: int) -> str:
        return (self.header and self.header[place]) or f"column {place % self.width + 1}"

    def __str__(self) -> str:
        def columns(places: Sequence[int]) -> str:
            titles = [self.header[at] if self.header and not is_counted(self.header) else "" for at in places]
            named = [
                f"{at % self.width + 1}" + f" ({name})" * bool(name) for at, name in zip(places, titles, strict=True)
            ]
            return f"column{'s' * (len(named) > 1)} {' and '.join(filter(None, (', '.join(named[:-1]), named[-1])))}"

        if self.is_matrix:
            return "every number as a score" + ", of the names on its two edges" * bool(self.names)
        roles = {"label": [self.label], "people": self.people, "system": [self.system], "score": self.scores}
        roles["group"] = self.groups
        found = {role: [at for at in places if at is not None] for role, places in roles.items()}
        return ", ".join(f"{role} from {columns(places)}" for role, places in found.items() if places)


def find_layout(
    grids: list[Grid], chosen: Columns, suits: Callable[[Layout], object], has_scores: bool = True
) -> Layout | None:
    """Return the layout of the likeliest grid whose layout passes `suits`, or None."""
    for sample in _having(grids, chosen):
        if suits(layout := sample.layout(has_scores)):
            return layout
        if 1 < min(sample.width, MOST_COLUMNS) == len(sample.numeric):
            break  # Another separator could only cut these numbers in two.
    return None


def find_list_layout(grids: list[Grid], chosen: Columns) -> Layout:
    """Return the layout of a list of scores without labels. As a rule, the score is last on each line."""
    grids = [grid for grid in grids if grid.delimiter is None] if has_lone_numbers(grids) else grids
    found = [layout for sample in _having(grids, chosen) if (layout := sample.list_layout()).scores]
    if not found:
        raise unreadable(grids[0], "Each line of a list ends in its score.")
    return min(found, key=lambda each: not (each.header or each.is_matrix or each.scores[-1] in (-1, each.width - 1)))


def has_lone_numbers(grids: list[Grid]) -> bool:
    """Whether the file is a list with no header and one number a line, so that `0,93` is not two columns."""
    if grids[0].delimiter != "," or (sample := Sample(grids[0])).header:
        return False
    return all(_LONE_NUMBER.fullmatch(line.text) for line in sample.records)


def unreadable(grid: Grid, remedy: str) -> InputError:
    if not (first := next((line for line in grid.lines() if line.cells and not line.starts_with_hash), None)):
        return InputError(f"{grid.path}: holds no scores. Check that it is the right file.")
    return NoLabelsError(f"{grid.path}: line {first.number}, {first.text[:60]!r}, fits no score format. {remedy}")


def _having(grids: list[Grid], chosen: Columns) -> Iterator["Sample"]:
    """Yield the samples that have the chosen columns."""
    errors = []
    for grid in grids:
        try:
            sample = Sample(grid, chosen)
        except NoLabelsError as error:
            errors.append(error)
        else:
            yield sample
    if len(errors) == len(grids):
        raise errors[0]


class Sample:
    """A body's first records, with what kind of value each column holds."""

    def __init__(self, grid: Grid, chosen: Columns = AUTOMATIC) -> None:
        self.grid, self.chosen, self.doubts = grid, chosen, list[str]()
        self.body = body = find_body(grid, partial(_known_columns, grid))
        self.header, self.width, self.records = body.header, body.width, body.sample
        if body.is_guessed:
            self._doubt(f"line {body.start} is read as the header. Call the score's column score")
        self.chosen_scores, self.chosen_label = chosen.places(grid.path, self.header, self.width)
        self.groups = chosen.group_places(self.header)
        # A column of groups has no other role, whatever its name or its values.
        self.names = ["" if at in self.groups else plain_name(cell) for at, cell in enumerate(self.header)]
        seen = range(min(self.width, MOST_COLUMNS))
        cells = [[line.cells[at] for line in self.records if any(line.cells[at : at + 1])] for at in seen]
        cells = [[] if at in self.groups else column for at, column in enumerate(cells)]
        self.numeric = [at for at, column in enumerate(cells) if most(is_score, column)]
        self.fractional = [at for at in self.numeric if any(map(is_fraction, cells[at]))]
        labels = [at for at, column in enumerate(cells) if most(is_label, column, 0.75) and at not in self.fractional]
        both = [at for at in labels if len({parse_label(cell) for cell in cells[at] if is_label(cell)}) > 1]
        self.label_like, self.labels = labels, both or labels

    def layout(self, has_scores: bool) -> Layout:
        """Find all the roles that can be found. The caller says which it needs."""
        if has_scores and (matrix := self._matrix_layout()):
            return matrix
        layout = Layout(self.body, self.chosen_scores, self.chosen_label)
        if self.width > MOST_COLUMNS and not self._named(*_SCORES):
            return layout
        with_names = self.header and not is_counted(self.header)
        layout = self._by_names(layout) if with_names else self._by_content(layout, has_scores)
        return replace(layout, groups=self.groups, doubts=tuple(self.doubts))

    def _matrix_layout(self) -> Layout | None:
        """The layout of scores with a name at the head of each row and column, if that is what it is."""
        names = [line.cells[0] for line in self.records]
        has_edges = self.width > 2 and len(names) > 1 and self.header and all(self.header[1:]) and not self.chosen.label
        if not has_edges or _known(self.header[1:]):
            return None
        is_named = {*map(person_in, names)} & {*map(person_in, self.header[1:])} or most(is_photo_name, self.header[1:])
        is_full = len({*self.numeric} - {0}) == min(self.width, MOST_COLUMNS) - 1 and not is_counted(self.header)
        return Layout(self.body, (1,), names=(0,), is_matrix=True) if is_named and is_full else None

    def list_layout(self) -> Layout:
        scores, is_matrix = self.chosen_scores or tuple(self._named(*_SCORES)[:1]), False
        if not scores and self.numeric:
            seen = min(self.width, MOST_COLUMNS)
            last, is_all_numbers = self.numeric[-1], len(self.numeric) == seen
            is_block = len(self.fractional) > 2 and self.fractional == [*range(self.fractional[0], seen)]
            is_row = len(self.records) == 1 and self.width > 1 and (is_all_numbers or len(self.numeric) > 2)
            if is_row and not (is_block and self.fractional[0]):
                scores, is_matrix = (0,), True
            elif is_row and not self.header and is_all_numbers:
                scores, is_matrix = (0,), True
                self._doubt("starts with a whole number, which is read as a score. If it is an index, remove it")
            elif (is_block and self.fractional[0] < 2) or self.width > seen:
                scores, is_matrix = (self.fractional[0] if is_block else self.numeric[0],), True
                self._doubt("is a matrix, so every number is read as a score. To read one column, give --column")
            else:
                scores = (self.fractional[0] if len(self.fractional) == 1 else last,)
                is_plain = scores[0] == last and len(self.fractional) < 2 and (self.fractional or not is_all_numbers)
                if len(self.numeric) > 1 and not is_plain:
                    self._doubt(
                        f"has numbers in columns {some([at + 1 for at in self.numeric])}, and column {scores[0] + 1} "
                        "is read as the score. To read another, give --column"
                    )
        is_ragged = self.grid.delimiter is None and not (is_matrix or self.chosen_scores) and self.width > 1
        if is_ragged and scores in ((), (self.width - 1,)) and most(is_score, [r.cells[-1] for r in self.records]):
            scores = (-1,)
        layout = Layout(self.body, scores, is_matrix=is_matrix)
        return replace(layout, groups=() if is_matrix else self.groups, doubts=tuple(self.doubts))

    def _by_names(self, layout: Layout) -> Layout:
        people = next((found for pair in _PEOPLE if (found := self._each(pair))), ())
        names = next((found for patterns in _TRIALS if (found := self._each(patterns))), ())
        label, scores = layout.label, layout.scores
        if not self.chosen.label:
            label = self._named_label(people, taken=(*scores, *names))
        if label is None:
            people = people or self._each(_OTHER_PEOPLE)
        taken = {label, *people, *names}
        free = [at for at in self.numeric if at not in taken and not re.fullmatch(_NEITHER, self.names[at])]
        if not scores:
            named = [at for at in self._named(*_SCORES) if at not in taken]
            if {"wiam", "verdict", "error"} <= {*self.names}:  # What `faceviz score` writes.
                named += [at for at, name in enumerate(self.names) if name in LABELS]
            elif named and (rest := [self.header[at] for at in free if at in self.fractional and at not in named]):
                self._doubt(f"{some(rest)} could hold scores too, and is not read. To read it, give --column")
            scores = tuple(named or [at for at in free if at in self.fractional] or free[: len(free) == 1])
        # Beside people, a model is one of the claimed person's.
        systems = [at for at in self._named(_SYSTEMS) if at not in taken and not (people and self.names[at] == "model")]
        system = next((at for at in systems if at not in scores), None)
        return replace(layout, scores=scores, label=label, people=people, names=names, system=system)

    def _named_label(self, people: tuple[int, ...], taken: tuple[int, ...]) -> int | None:
        if (named := self._named(_LABELS[0])) or people:
            return next(iter(named), None)
        possible = [at for at in self.label_like if at not in taken and not re.fullmatch(_ANSWERS, self.names[at])]
        by_name = ([at for at in self._named(each) if at in possible] for each in _LABELS[1:])
        if named := next(filter(None, by_name), []):
            return self._only_label(named)
        others = {*self._named(*_SCORES), *self._named("fold")}
        possible = [at for at in possible if at in self.labels and at not in others]
        if len(possible) == 1:
            self._doubt(f"{self.header[possible[0]]!r} is read as the label. To read another, give --label-column")
        return self._only_label(possible)

    def _by_content(self, layout: Layout, has_scores: bool) -> Layout:
        places = [at for at in range(bool(self.header and not self.header[0]), self.width) if at != layout.label]
        whole = [at for at in self.numeric if at in places and at not in self.labels][-1:]
        if self.width == 2 and not whole and self.numeric[-1:] == [1] and layout.label != 1:
            whole = [1]
        scores = layout.scores or tuple([at for at in self.fractional if at in places] or whole * has_scores)
        labels = [at for at in self.labels if at in places and at not in scores] if not self.chosen.label else []
        last = self.width - 1
        people = {4: (0, 1), 5: (0, 2)}.get(self.width, ()) if layout.label is None and not self.header else ()
        people = () if len(self.fractional) == self.width else people
        is_bob = people and last in self.numeric and (scores in ((), (last,)) or not (labels or layout.scores))
        label = (labels[-1] if is_bob else self._only_label(labels)) if labels else layout.label
        rest = [at for at in places if at != label and at not in scores]
        words = [at for at in rest if at not in self.numeric]
        plain = replace(layout, scores=scores, label=label, names=tuple(rest if len(rest) == 2 else words[-2:]))
        if scores[1:] and not layout.scores and (labels or not is_bob):
            self._doubt("has no header, so each column of fractions is read as a system. To read one, give --column")
        if not (is_bob and has_scores):
            return plain
        otherwise = plain if labels and scores else None
        return replace(layout, scores=(last,), people=people, names=(last - 3, last - 1), otherwise=otherwise)

    def _only_label(self, places: list[int]) -> int | None:
        if len(places) > 1:
            raise NoLabelsError(
                f"{self.grid.path}: the label could be in any of the columns {some([at + 1 for at in places])}. "
                "Name one with --label-column, or under Columns in the window."
            )
        return next(iter(places), None)

    def _named(self, *patterns: str) -> list[int]:
        """Find the columns of the first pattern that has any."""
        found = ([at for at, name in enumerate(self.names) if re.fullmatch(each, name)] for each in patterns)
        places = next(filter(None, found), [])
        if len({self.names[at] for at in places}) < len(places):
            raise InputError(f"{self.grid.path}: line {self.body.start} names a column twice. Rename one.")
        return places

    def _each(self, patterns: Sequence[str]) -> tuple[int, ...]:
        found = [[at for at in self._named(each) if not re.fullmatch(_SCORES[-1], self.names[at])] for each in patterns]
        return tuple(places[0] for places in found) if all(found) else ()

    def _doubt(self, words: str) -> None:
        self.doubts.append(f"{self.grid.path}: {words}.")


_KNOWN = re.compile("|".join([*_SCORES[:2], "y_score", *_LABELS, *(name for names in _PEOPLE for name in names)]))


def _known_columns(grid: Grid, line: TableLine, width: int) -> int:
    cells = line.cells
    if line.starts_with_hash or len(cells) > 20 * MOST_COLUMNS or not (known := _known(cells)):
        return 0
    if known > 1:
        return known * ("label" in map(plain_name, cells) or not any(map(is_fraction, cells)))
    fits = len(cells) == width if grid.delimiter is None else len(cells) >= width
    return fits and not any(map(is_value, cells))


def _known(cells: Sequence[str]) -> int:
    """Count the cells that name a role. A word such as `target` may be a label, so it counts only beside another."""
    names = [plain_name(cell) for cell in cells]
    sides = sum(all(any(re.fullmatch(each, name) for name in names) for each in pair) for pair in _TRIALS[:3])
    known = [name for name in names if _KNOWN.fullmatch(name)]
    return len(known) + sides if sides or not all(map(is_label, known)) else 0
