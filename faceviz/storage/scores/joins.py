"""Trials matched by name: scores with their trial list, and several systems with each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.errors import InputError
from faceviz.storage.data_sets.listing import is_photo_name
from faceviz.storage.data_sets.pair_lists import person_in
from faceviz.storage.scores.columns import Texts
from faceviz.storage.tables.cells import most


@dataclass(frozen=True, eq=False)
class Trials:
    """Trials read from score files, as columns (trials,). The claimed and real `people` share their sorted `values`.

    `scores` go by system. `tried` marks a system's own trials, where it does not have them all.
    `groups` has one column, or one for each side. `reading` says what the columns were taken for, and `account`
    counts the lines by kind.
    """

    path: Path
    scores: dict[str, Floats]
    genuine: Bools
    people: tuple[Texts, ...] = ()
    names: tuple[Texts, ...] = ()
    tried: dict[str, Bools] = field(default_factory=dict)
    groups: tuple[Texts, ...] = ()
    reading: str = ""
    account: str = ""
    warnings: tuple[str, ...] = ()

    def __getitem__(self, rows: Ints | Bools) -> "Trials":
        texts = self.people, self.names, self.groups
        people, names, groups = (tuple(Texts(c.values, c.codes[rows]) for c in each) for each in texts)
        scores = {name: column[rows] for name, column in self.scores.items()}
        return replace(self, scores=scores, genuine=self.genuine[rows], people=people, names=names, groups=groups)

    def name(self, row: int) -> str:
        return " ".join(column.values[column.codes[row]] for column in self.names or self.people)


def share_values(columns: Sequence[Texts]) -> tuple[Texts, ...]:
    """Number the columns' values alike, and by name, so that the order of the lines does not change a seeded result."""
    values = sorted({value for column in columns for value in column.values})
    number = {value: at for at, value in enumerate(values)}
    return tuple(Texts(values, np.array([number[v] for v in c.values], np.int32)[c.codes]) for c in columns)


def labelled_by(scored: Trials, listed: Trials) -> Trials:
    """Label the scores from a trial list. Unlisted trials are left out, and listed ones with no score have failed."""
    if not scored.names:
        return _labelled_in_order(scored, listed)
    if len(scored.names) != len(listed.names):
        raise InputError(f"{scored.path}: does not name its trials as {listed.path} does. Give both the same columns.")
    orders = [_keys([scored.names, names]) for names in (listed.names, listed.names[::-1])]
    own, theirs = max(orders, key=lambda keys: np.isin(keys[0], keys[1]).sum())
    label = np.full(max(own.max(initial=0), theirs.max(initial=0)) + 1, -1, np.int8)
    label[theirs] = listed.genuine
    if (clashes := label[theirs] != listed.genuine).any():
        name = listed.name(int(clashes.argmax()))
        raise InputError(f"{listed.path}: lists {name} as genuine and as impostor. Remove one.")
    is_listed, unscored = label[own] >= 0, ~np.isin(theirs, own)
    if not is_listed.any():
        example = f", such as {scored.name(0)}," if len(own) else ""
        raise InputError(f"{scored.path}: none of its trials{example} is in {listed.path}. Spell the names alike.")
    warnings = [*scored.warnings, *listed.warnings]
    for lacking, source, fate in (
        (~is_listed, scored, f"not in {listed.path.name}, and left out"),
        (unscored, listed, f"not in {scored.path.name}, and counted as failed"),
    ):
        if lacking.any():
            first = source.name(int(lacking.argmax()))
            warnings.append(f"{source.path}: {lacking.sum():,} of its trials, such as {first}, are {fate}.")
    kept, failed = replace(scored, genuine=label[own] > 0)[is_listed], listed[unscored]
    if listed.groups:
        row = np.zeros(len(label), int)
        row[theirs] = np.arange(len(theirs))
        kept = replace(kept, groups=listed[row[own[is_listed]]].groups)
    return replace(
        kept,
        groups=stacked_groups([kept, failed]),
        scores={name: np.append(own, np.full(len(failed.genuine), np.nan)) for name, own in kept.scores.items()},
        genuine=np.append(kept.genuine, failed.genuine),
        people=(),
        names=tuple(map(_stacked, zip(kept.names, failed.names, strict=True))),
        warnings=tuple(warnings),
    )


def _labelled_in_order(scored: Trials, listed: Trials) -> Trials:
    if len(scored.genuine) != len(listed.genuine):
        raise InputError(
            f"{scored.path}: has {len(scored.genuine):,} scores without names, and {listed.path} has "
            f"{len(listed.genuine):,} trials. Give one score for each trial, in order, or write: enrol test score"
        )
    return replace(listed, path=scored.path, scores=scored.scores, warnings=(*scored.warnings, *listed.warnings))


def of_matrix(cells: Trials, columns: Sequence[str], is_listed: bool) -> Trials:
    """A trial for each cell of a matrix. Its names say who is shown, unless the trials are in a list."""
    ((title, scores),), (rows,) = cells.scores.items(), cells.names
    matrix, (down, across) = scores.reshape(-1, len(columns)), np.indices((len(rows.codes), len(columns)))
    names = share_values([Texts(rows.values, rows.codes[down.ravel()]), Texts([*columns], across.ravel())])
    whose = Texts([*map(person_in, names[0].values)], names[0].codes)
    people = share_values([whose, Texts(whose.values, names[1].codes)])
    genuine = people[0].codes == people[1].codes
    trials = replace(cells, scores={title: scores}, genuine=genuine, people=people, names=names)
    if is_listed:
        return trials
    is_mirrored = [*rows.cells()] == [*columns] and np.allclose(matrix, matrix.T, 1e-5, equal_nan=True)
    kept = (down < across).ravel() if is_mirrored else np.ones(len(scores), bool)
    if whose.values != names[0].values or most(is_photo_name, columns):  # The same name is then the same photo.
        kept &= names[0].codes != names[1].codes
    if not genuine[kept].any():
        raise InputError(
            f"{cells.path}: the names on its edges do not say which two are of one person. Name them as "
            "person/photo.jpg, or give the labels with --trials."
        )
    left_out = f", less {(~kept).sum():,} of a photo with itself{' or mirrored' * is_mirrored}" * (not kept.all())
    return replace(trials[kept], reading=cells.reading + left_out)


def joined(parts: Sequence[Trials]) -> Trials:
    """Join systems into one table. Trials are matched by name or people, or failing that by order if labels agree."""
    have_people = all(part.people for part in parts)
    have_names = len({len(part.names) for part in parts}) == 1 and bool(parts[0].names)
    people, names = (
        tuple(map(_stacked, zip(*columns, strict=True))) if wanted else ()
        for columns, wanted in (([p.people for p in parts], have_people), ([p.names for p in parts], have_names))
    )
    genuine, lengths = np.concatenate([part.genuine for part in parts]), [len(part.genuine) for part in parts]
    stack = Trials(parts[0].path, {}, genuine, share_values(people), names, groups=stacked_groups(parts))
    if have_names or have_people:
        keys = _keys([part.names * have_names + part.people * have_people for part in parts])
        repeats = np.concatenate([_repeats(each) for each in keys])
        trial = np.concatenate(keys) * (repeats.max(initial=0) + 1) + repeats
        how = "trials joined by " + ("name" if have_names else "their people, and then in order")
    elif all(np.array_equal(part.genuine, parts[0].genuine) for part in parts):
        trial, how = np.tile(np.arange(lengths[0]), len(parts)), "trials paired in order, as they have no names"
    else:
        trial, how = np.arange(len(genuine)), ""
    _, first, inverse = np.unique(trial, return_index=True, return_inverse=True)
    table, rows = stack[np.sort(first)], np.split(np.argsort(np.argsort(first))[inverse], np.cumsum(lengths)[:-1])
    warnings = [warning for part in parts for warning in part.warnings]
    # One file's groups serve every system that shares its trials.
    for own, start, part in zip(rows, np.cumsum([0, *lengths]), parts, strict=False):
        for column, stacked in zip(table.groups, stack.groups, strict=True) if part.groups else ():
            column.codes[own] = stacked.codes[start : start + len(own)]
    for part, own in zip(parts, rows, strict=True):
        if (clashes := table.genuine[own] != part.genuine).any():
            raise InputError(
                f"{part.path}: the trial {part.name(int(clashes.argmax()))} is genuine for one system and an "
                "impostor's for another. Mend the label."
            )
        for name, scores in part.scores.items():
            table.scores[name], table.tried[name] = np.full(len(first), np.nan), np.zeros(len(first), bool)
            table.scores[name][own], table.tried[name][own] = scores, True
    shared = int(np.all([*table.tried.values()], axis=0).sum())
    if not how:
        warnings.append(
            "The systems' trials have no names, and their labels differ, so there are no paired differences. "
            "Add the columns gallery and probe."
        )
    elif shared < len(first):
        warnings.append(
            f"The systems share {shared:,} of {len(first):,} trials. Each is measured on its own trials, and a "
            "difference on those that both have."
        )
    return replace(table, reading=how, warnings=tuple(dict.fromkeys(warnings)))


def stacked_groups(parts: Sequence[Trials]) -> tuple[Texts, ...]:
    """The parts' groups, one under the other. The trials of a part that has none are in no group."""
    width = max(len(part.groups) for part in parts)
    blanks = (Texts([""], np.zeros(len(part.genuine), np.int32)) for part in parts)
    columns = ((part.groups * 2 or (blank, blank))[:width] for part, blank in zip(parts, blanks, strict=True))
    return tuple(map(_stacked, zip(*columns, strict=True)))


def _stacked(columns: Sequence[Texts]) -> Texts:
    shared = share_values(columns)
    return Texts(shared[0].values, np.concatenate([column.codes for column in shared]))


def _keys(tables: Sequence[Sequence[Texts]]) -> list[Ints]:
    """Number each table's rows, with one number for the rows of any table that are equal."""
    lengths = [len(table[0].codes) for table in tables]
    keys = np.zeros(sum(lengths), np.int64)
    for columns in zip(*tables, strict=True):
        column = _stacked([Texts([value.replace("\\", "/") for value in c.values], c.codes) for c in columns])
        keys = np.unique(keys * len(column.values) + column.codes, return_inverse=True)[1]
    return np.split(keys, np.cumsum(lengths)[:-1])


def _repeats(keys: Ints) -> Ints:
    """Count how often each key has come before."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty_like(keys)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts
