"""Reading other systems' scores into one table of trials, and writing scores as CSV that bob reads."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage.scores.columns import Texts, load_columns
from faceviz.storage.scores.joins import Trials, joined, labelled_by, of_matrix, share_values, stacked_groups
from faceviz.storage.scores.layouts import (
    Layout,
    find_layout,
    find_list_layout,
    has_lone_numbers,
    unreadable,
)
from faceviz.storage.tables.cells import (
    is_label,
    near_namesakes,
    parse_label,
    refuse_grouped_thousands,
    some,
    tidy_name,
)
from faceviz.storage.tables.chosen_columns import AUTOMATIC, NO_LABEL, Columns
from faceviz.storage.tables.csv_reader import Grid, read_grids
from faceviz.storage.tables.records import quoted, write_quoted

# bob tells the kinds apart by name alone, so trials of unknown people are written with these.
UNNAMED = ("unnamed", "unnamed_impostor")
MOST_SYSTEMS = 32

_BLOCK_ROWS = 1 << 16
# A larger file's trials are named only if they must be joined, since millions of names are slow to keep.
_MOST_BYTES_NAMED = 2**24
_KINDS_IN_NAMES = "genuine|client|^mated|^target|^pos", "impost|non.?(target|mated)|^neg"
_FORMATS = (
    "Give the header label,score, or name the columns with --label-column and --column. If the labels are in a trial "
    "list, give it with --trials. For a list of genuine scores, name the list of impostor scores too; "
    "--label-column none reads any two files as such lists."
)


def read_scores(
    *paths: Path,
    trial_list: Path | None = None,
    chosen: Columns = AUTOMATIC,
    progress: Progress = lambda doing, part: None,
) -> Trials:
    """Read score files as one table. Each holds one system or more, or two are a genuine and an impostor list."""

    files = [
        _File(path, read_grids(path, streamed=True), chosen, progress, (number, len(paths)), bool(trial_list))
        for number, path in enumerate(paths)
    ]
    if len(files) == 2 and not trial_list and (lists := _as_lists(*files)):
        return _checked(lists, files)
    tables = [file.scored(is_joined=bool(files[1:] or trial_list)) for file in files]
    parts = [[*_by_system(*table)] for table in tables]
    readings, accounts = [table.reading for table, _ in tables], [table.account for table, _ in tables]
    if trial_list:
        only_group = Columns(group=chosen.group)
        listed = _File(trial_list, read_grids(trial_list, streamed=True), only_group, progress, (1, 2)).trial_list()
        parts = [[labelled_by(part, listed) for part in own] for own in parts]
        orders = [", in its order" * (not table.names) for table, _ in tables]
        readings = [f"{each}, labels from {trial_list.name}{how}" for each, how in zip(readings, orders, strict=True)]
        accounts.append(listed.account)
    named = _with_system_names(parts)
    whole = _checked(joined(named) if named[1:] else named[0], files)
    if len(set(readings)) > 1:
        readings = [f"in {path.name}, {reading}" for path, reading in zip(paths, readings, strict=True)]
    reading = "; ".join([*dict.fromkeys(readings), *[whole.reading] * bool(named[1:])]).rstrip("; ")
    return replace(whole, reading=reading, account=" ".join(accounts))


def write_scores(
    path: Path,
    scores: Floats,
    columns: dict[str, tuple[Sequence[object], Ints]],
    progress: Progress = lambda doing, part: None,
) -> None:
    """Write trials as CSV, with the score last. Each column is a list of values, and each trial's index in it."""
    # A line break in a name would look like a stray quote. The reader takes any run of blanks for one anyway.
    cells = {name: [quoted(tidy_name(v) if isinstance(v, str) else v) for v in own[0]] for name, own in columns.items()}
    lookups = [(np.array(cells[name], object), numbers) for name, (_, numbers) in columns.items()]

    def blocks() -> Iterator[Iterable[Sequence[str]]]:
        yield [[*map(quoted, columns), "score"]]
        for start in range(0, len(scores), _BLOCK_ROWS):
            progress("Writing scores", start / len(scores))
            block = slice(start, start + _BLOCK_ROWS)
            cells = (values[at[block]].tolist() for values, at in lookups)
            yield zip(*cells, map(repr, scores[block].tolist()), strict=True)

    write_quoted(path, blocks())


@dataclass(frozen=True)
class _File:
    """One file being read. `turn` is its number and how many files there are, for reporting progress."""

    path: Path
    grids: list[Grid]
    chosen: Columns
    progress: Progress
    turn: tuple[int, int]
    has_trial_list: bool = False

    def scored(self, is_joined: bool) -> tuple[Trials, Texts | None]:
        """Return the trials, and the system of each if a column names it."""
        needs_labels = not self.has_trial_list
        needs = (lambda found: found.is_labelled) if needs_labels else (lambda found: found.names)
        if layout := find_layout(self.grids, self.chosen, lambda found: found.scores and needs(found)):
            return self.read(layout if needs_labels else replace(layout, label=None, otherwise=None), is_joined)
        if not needs_labels:  # Bare scores, in the order of the trial list.
            return self.read(find_list_layout(self.grids, self.chosen), False)
        raise unreadable(self.grids[0], _FORMATS)

    def trial_list(self) -> Trials:
        layout = find_layout(self.grids, self.chosen, lambda found: found.label is not None and found.names, False)
        if layout is None:
            raise InputError(f"{self.path}: is not a trial list. Write each line as: enrol test target|nontarget")
        return self.read(replace(layout, scores=(), system=None), True)[0]

    def read(self, layout: Layout, is_joined: bool) -> tuple[Trials, Texts | None]:
        is_named = (
            is_joined or layout.is_matrix or layout.system is not None or self.path.stat().st_size <= _MOST_BYTES_NAMED
        )
        wanted = {layout.system, *layout.groups}
        for each in filter(None, (layout, layout.otherwise)):
            wanted |= {each.label, *each.people, *each.names * is_named}
        number, count = self.turn
        columns, texts, warnings, account = load_columns(
            layout,
            sorted(at for at in wanted if at is not None),
            lambda part: self.progress("Reading scores", (number + part) / count),
        )
        people = share_values([texts[at] for at in layout.people])
        genuine = people[0].codes == people[1].codes if people else np.zeros(len(columns[0]) if columns else 0, bool)
        if layout.otherwise and self._is_label(layout.otherwise, texts, genuine, warnings):
            layout, people = layout.otherwise, ()
        if layout.label is not None:
            labels = _labels(texts[layout.label])
            if people and (labels != genuine).any():
                at = int((labels != genuine).argmax())
                claimed, real = (column.values[column.codes[at]] for column in people)
                raise InputError(
                    f"{self.path}: the label of trial {at + 1} contradicts its people, {claimed} and {real}. "
                    "Mend it, or remove the label column."
                )
            genuine = labels
        if people and {*people[0].values} <= {*UNNAMED}:
            people = ()
        # A slip in a name turns a genuine trial into an impostor's.
        warnings += [f"{self.path}: {doubt}" for doubt in near_namesakes(people[0].values if people else ())]
        scores = {layout.title(at): column for at, column in zip(layout.scores, columns, strict=True)}
        scores = {
            name: column for name, column in scores.items() if columns[1:] and not np.isnan(column).all()
        } or scores
        names = tuple(texts[at] for at in layout.names * is_named)
        systems = None if layout.system is None else texts[layout.system]
        if systems and systems.values[1:] and (reason := _why_pooled(layout, systems, genuine)):
            warnings.append(f"{self.path}: the trials of {some(systems.values, 3)} are pooled, since {reason}.")
            layout, systems = replace(layout, system=None), None
        trials = Trials(self.path, scores, genuine, people, names, reading=str(layout), warnings=tuple(warnings))
        trials = replace(trials, groups=tuple(texts[at] for at in layout.groups), account=account)
        if layout.is_matrix and names:
            trials = of_matrix(trials, [*map(tidy_name, layout.header[1:])], self.has_trial_list)
        return trials, systems

    def _is_label(self, layout: Layout, texts: dict[int, Texts], same: np.ndarray, warnings: list[str]) -> bool:
        """Whether the file is SpeechBrain's `enrol test label score`, and not bob's `claimed real probe score`."""
        assert layout.label is not None
        column = texts[layout.label]
        if stray := next((value for value in column.values if not is_label(value)), None):
            if not same.any():
                raise InputError(f"{self.path}: column {layout.label + 1} has {stray!r} among its labels. Mend it.")
            return False
        labels = _labels(column)
        if same.any() and (labels.all() or (same & ~labels).any() or (same == labels).all()):
            return False
        if same.any():
            warnings.append(
                f"{self.path}: column {layout.label + 1} is read as the label. If the file has bob's {layout.width} "
                f"columns, where equal names mean one person, give --label-column {NO_LABEL}."
            )
        return True


def _checked(trials: Trials, files: Sequence[_File]) -> Trials:
    """Return the trials, unless their numbers are ambiguous or they lack the groups that were asked for."""
    for scores in trials.scores.values():
        refuse_grouped_thousands(trials.path, scores, lambda: (text for f in files for text in f.grids[0].blocks()))
    if (column := files[0].chosen.group) and not any(any(side.values) for side in trials.groups):
        layout = find_layout(files[0].grids, AUTOMATIC, lambda found: found.header)
        remedy = f"Choose from {some([*filter(None, layout.header)], 20)}." if layout else "Give it a header with one."
        whose = " and ".join(str(file.path) for file in files)
        raise InputError(f"{whose}: no column {column!r} gives the trials' groups. {remedy}")
    return trials


def _labels(column: Texts) -> np.ndarray:
    return np.array([*map(parse_label, column.values)], bool)[column.codes]


def _as_lists(*files: _File) -> Trials | None:
    """Read two files as a genuine and an impostor list, or return None if one is a system with both kinds of trial."""
    says_kinds = all(re.search(words, f.path.name.lower()) for words, f in zip(_KINDS_IN_NAMES, files, strict=True))
    parts, warnings = [], []
    for file in files:
        layout = part = None
        try:
            if not (file.chosen.has_no_label if file.chosen.label else has_lone_numbers(file.grids)):
                layout = find_layout(file.grids, file.chosen, lambda found: found.scores and found.is_labelled)
            part = file.read(layout, False)[0] if layout and not (says_kinds and layout.people) else None
        except InputError as error:
            if file.chosen.label or (not says_kinds and layout and layout.header):
                raise
            warnings += [f"The files are read as a genuine and an impostor list, since {error}"] * (not says_kinds)
        is_mixed = part and part.genuine.any() and not part.genuine.all()
        if is_mixed and not says_kinds:
            return None
        # Any four columns pass for bob's, so only a label of one kind settles which column has the score.
        is_list = part and not is_mixed and len(part.scores) == 1 and not part.people
        parts.append(part if is_list else None)
    first, second = (
        part or file.read(find_list_layout(file.grids, file.chosen), False)[0]
        for part, file in zip(parts, files, strict=True)
    )
    if len(first.scores) != len(second.scores):
        raise InputError(f"{second.path}: lacks scores in a column that {first.path} has. Choose other columns.")
    pairs = dict(zip(first.scores, zip(first.scores.values(), second.scores.values(), strict=True), strict=True))
    scores = {name if len(pairs) > 1 else first.path.stem: np.concatenate(pair) for name, pair in pairs.items()}
    genuine = np.arange(len(first.genuine) + len(second.genuine)) < len(first.genuine)
    if any(_differ_in_scale(*pair) for pair in pairs.values()):
        warnings.append(
            f"The scales of {first.path.name} and {second.path.name} differ. If one holds a histogram's counts or "
            "percentages, give its scores themselves."
        )
    reading = "a genuine and an impostor list, " + ", then ".join(dict.fromkeys((first.reading, second.reading)))
    groups = stacked_groups([first, second]) if first.groups and second.groups else ()
    warnings = [*first.warnings, *second.warnings, *warnings]
    trials = Trials(first.path, scores, genuine, groups=groups, reading=reading, warnings=(*warnings,))
    return replace(trials, account=f"{first.account} {second.account}")


@np.errstate(all="ignore")
def _differ_in_scale(*lists: Floats) -> bool:
    samples = [sample[np.isfinite(sample)] for sample in (scores[:: len(scores) // 10**4 + 1] for scores in lists)]
    if min(map(len, samples)) < 3:
        return False
    narrow, wide = sorted(samples, key=np.ptp)
    are_counts = (wide % 1 == 0).all() and (narrow % 1 != 0).mean() > 0.5
    return bool(are_counts or np.ptp(wide) > 50 * max(np.ptp(narrow), np.abs(narrow).max()) > 0)


def _by_system(trials: Trials, systems: Texts | None) -> Iterator[Trials]:
    """Split the trials by system, where a column such as `method` names several."""
    if systems is None or len(systems.values) < 2:
        yield trials
        return
    for code, system in enumerate(systems.values):
        part, name = trials[systems.codes == code], system or "unnamed"
        scores = {f"{name} {title}" if len(part.scores) > 1 else name: own for title, own in part.scores.items()}
        yield replace(part, scores=scores)


def _why_pooled(layout: Layout, systems: Texts, genuine: np.ndarray) -> str:
    assert layout.system is not None
    if len(systems.values) > MOST_SYSTEMS:
        return f"there are over {MOST_SYSTEMS}"
    if layout.is_labelled and any(
        len(np.unique(systems.codes[kind])) < len(systems.values) for kind in (genuine, ~genuine)
    ):
        return "one lacks genuine or impostor trials"
    if layout.title(layout.system).lower() == "model" and not layout.names:
        return "they may be enrolled people. If they are systems, call the column method"
    return ""


def _with_system_names(files: list[list[Trials]]) -> list[Trials]:
    """Name each system, a file's only one after the file. Names become file names, so they are kept distinct."""
    paths, taken, named = [parts[0].path for parts in files], set(), []
    for path, parts in zip(paths, files, strict=True):
        namesakes = [other for other in paths if other.stem == path.stem and other.parent != path.parent]
        stem = f"{path.absolute().parent.name}/{path.stem}" if namesakes else path.stem
        for part in parts:
            scores = {}
            for title, column in part.scores.items():
                is_alone = len(parts) == len(part.scores) == 1
                name = base = (stem if is_alone else f"{stem} {title}" if files[1:] else title)[-60:]
                for copy in itertools.count(2):
                    if (key := re.sub(r"\W", "_", name).casefold()) not in taken:
                        break
                    name = f"{base} {copy}"
                taken.add(key)
                scores[name] = column
            named.append(replace(part, scores=scores))
    if len(taken) > MOST_SYSTEMS:
        raise InputError(f"{paths[0]}: there are over {MOST_SYSTEMS} systems to compare. Choose some with --column.")
    return named
