"""Other systems' scores, read a block at a time so that ten million fit in memory, and bob's CSV written."""

import codecs
import contextlib
import io
import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage.score_layouts import Layout, find_layout, parse_label, parse_score
from faceviz.storage.tables import quoted, write_quoted

# bob tells the kinds apart by name alone, so trials of unknown people are written with these.
UNNAMED = ("unnamed", "unnamed_impostor")

_BLOCK_CHARACTERS = 1 << 20
_BLOCK_ROWS = 1 << 16
_SAMPLE_LINES = 200
_COMMENT = re.compile(r"^\s*#", re.MULTILINE)
_FORMATS = (
    "Give the header label,score or bio_ref_subject_id,probe_subject_id,score, or bob's 2, 4 or 5 columns. "
    "For a list of genuine scores, name the list of impostor scores too."
)


@dataclass(frozen=True, eq=False)
class ScoreFile:
    """Each column is (trials,). `claimed` and `real` number the `people`, if the file names them."""

    layout: str
    scores: Floats
    genuine: Bools
    claimed: Ints | None = None
    real: Ints | None = None
    people: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def read_scores(path: Path, impostors: Path | None = None, progress: Progress = lambda doing, part: None) -> ScoreFile:
    """With `impostors`, the two files are lists of one kind each."""
    if impostors is None:
        return _read(path, False, progress).finish()
    first = _read(path, True, lambda doing, part: progress(doing, part / 2))
    second = _read(impostors, True, lambda doing, part: progress(doing, 0.5 + part / 2))
    scores = np.concatenate([first.scores, second.scores])
    genuine = np.arange(len(scores)) < len(first.scores)
    return ScoreFile(first.layout.title, scores, genuine, warnings=first.warnings + second.warnings)


def write_scores(
    path: Path,
    scores: Floats,
    columns: dict[str, tuple[Sequence[object], Ints]],
    progress: Progress = lambda doing, part: None,
) -> None:
    """Each column is a list of values, and each trial's number in it. The score comes last."""
    lookups = [(np.array([*map(quoted, values)], object), numbers) for values, numbers in columns.values()]

    def blocks() -> Iterator[Iterable[Sequence[str]]]:
        yield [[*map(quoted, columns), "score"]]
        for start in range(0, len(scores), _BLOCK_ROWS):
            progress("Writing scores", start / len(scores))
            block = slice(start, start + _BLOCK_ROWS)
            cells = (values[at[block]].tolist() for values, at in lookups)
            yield zip(*cells, map(repr, scores[block].tolist()), strict=True)

    write_quoted(path, blocks())


class _Labels(dict[str, bool]):
    def __missing__(self, cell: str) -> bool:
        return self.setdefault(cell, parse_label(cell))


class _Numbers(dict[str, int]):
    """Each person gets one number, whatever blanks surround the name."""

    def __init__(self) -> None:
        self.people: dict[str, int] = {}

    def __missing__(self, cell: str) -> int:
        name = unicodedata.normalize("NFC", cell.strip())
        if not name or name.startswith('"'):
            raise ValueError("lacks a person's name, or has a stray quote in one")
        return self.setdefault(cell, self.people.setdefault(name, len(self.people)))


class _Columns:
    def __init__(self, path: Path, layout: Layout) -> None:
        self.path, self.layout = path, layout
        self.scores, self.labels, self.claimed, self.real = array("d"), array("b"), array("i"), array("i")
        self._label_of, self._number_of = _Labels(), _Numbers()
        self._comma_line = self._lone_comma_line = self._commented_line = 0
        self._has_points = False

    @property
    def warnings(self) -> tuple[str, ...]:
        doubts = {
            "has a comma, which is read as a decimal mark": self._lone_comma_line,
            "looks like a trial but starts with #, so it is left out": self._commented_line,
        }
        return tuple(f"{self.path}: line {line} {doubt}, as are any like it." for doubt, line in doubts.items() if line)

    def add(self, text: str, first_line: int) -> None:
        try:
            self._add_block(text)
        except ValueError:
            for number, line in enumerate(text.split("\n"), first_line):
                try:
                    self._add_line(line, number)
                except ValueError as fault:
                    raise InputError(f"{self.path}: line {number} {fault}. Mend or remove the line.") from fault
        if self._comma_line and self._has_points:
            raise InputError(
                f"{self.path}: line {self._comma_line} has a comma in its score, and other scores have a decimal "
                "point. Use one decimal mark, and no thousands separator."
            )

    def finish(self) -> ScoreFile:
        title, scores, labels = self.layout.title, np.asarray(self.scores), np.asarray(self.labels).view(bool)
        if self.layout.people is None:
            return ScoreFile(title, scores, labels, warnings=self.warnings)
        claimed, real, met = np.asarray(self.claimed), np.asarray(self.real), list(self._number_of.people)
        genuine = claimed == real
        if self.layout.label is not None and (labels != genuine).any():
            at = int((labels != genuine).argmax())
            raise InputError(
                f"{self.path}: the label of trial {at + 1} contradicts its people, {met[claimed[at]]} and "
                f"{met[real[at]]}. Mend it, or remove the label column."
            )
        if {*met} <= {*UNNAMED}:
            return ScoreFile(title, scores, genuine, warnings=self.warnings)
        # Numbered by name, so that the order of the lines does not change a seeded result.
        order = sorted(range(len(met)), key=met.__getitem__)
        rank = np.argsort(order).astype(np.int32)
        warnings = (*self.warnings, *self._near_namesakes())
        return ScoreFile(title, scores, genuine, rank[claimed], rank[real], tuple(sorted(met)), warnings)

    def _near_namesakes(self) -> Iterator[str]:
        """A slip in a name turns a genuine trial into an impostor's."""
        seen: dict[str, str] = {}
        for name in self._number_of.people:
            other = seen.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
            if other != name:
                yield f"{self.path}: {other!r} and {name!r} are read as two people. If they are one, spell them alike."
                return

    def _add_block(self, text: str) -> None:
        """NumPy parses plain lines. It raises ValueError before adding anything if any line is not plain."""
        layout = self.layout
        if not text.strip() or ("#" in text and _COMMENT.search(text)):
            raise ValueError
        kinds: list[Any] = ["U1"] * layout.width
        for column in (layout.label, *(layout.people or ())):
            if column is not None:
                kinds[column] = object
        kinds[layout.score] = np.float64
        fields = np.dtype([(f"f{at}", kind) for at, kind in enumerate(kinds)])
        lines = text.split("\n")
        table = np.loadtxt(lines, fields, delimiter=layout.delimiter, comments=None, quotechar='"', ndmin=1)
        if '"' in text and len(table) != sum(map(bool, lines)):
            raise ValueError  # An open quote has swallowed lines.
        if layout.label is not None:
            labels = array("b", map(self._label_of.__getitem__, table[f"f{layout.label}"].tolist()))
        if layout.people:
            claimed, real = (
                array("i", map(self._number_of.__getitem__, table[f"f{at}"].tolist())) for at in layout.people
            )
            self.claimed += claimed
            self.real += real
        if layout.label is not None:
            self.labels += labels
        scores = table[f"f{layout.score % layout.width}"]
        self.scores.frombytes(scores.tobytes())
        self._has_points = self._has_points or bool((np.modf(np.abs(scores))[0] > 0).any())

    def _add_line(self, line: str, number: int) -> None:
        layout = self.layout
        if (cells := layout.cells(line)) is None:
            if layout.people and re.match(r"#[^\s#]", line) and layout.fits(line[1:]):
                self._commented_line = self._commented_line or number
            return
        score = cells[layout.score]
        self.scores.append(parse_score(score))
        self._has_points = self._has_points or "." in score
        if "," in score:
            self._comma_line = self._comma_line or number
            # It could also be a number, a comma, and a whole score.
            if len(cells) == 1 and not layout.header and '"' not in line:
                self._lone_comma_line = self._lone_comma_line or number
        if layout.label is not None:
            self.labels.append(self._label_of[cells[layout.label]])
        if layout.people:
            self.claimed.append(self._number_of[cells[layout.people[0]]])
            self.real.append(self._number_of[cells[layout.people[1]]])


def _read(path: Path, is_list: bool, progress: Progress) -> _Columns:
    with _opened(path) as file:
        size = max(path.stat().st_size, 1)
        text = _next_block(file)
        if "\0" in text:
            raise InputError(f"{path}: is not a text file. Unpack it, or save it as CSV UTF-8.")
        layout = _layout(path, text, is_list)
        columns, line = _Columns(path, layout), layout.header_line + 1
        text = "".join(text.split("\n", layout.header_line)[layout.header_line :]) or _next_block(file)
        read = 0
        while text:
            progress("Reading scores", read / size)
            read = min(read + len(text), size)
            columns.add(text, line)
            line += text.count("\n")
            text = _next_block(file)
    return columns


def _layout(path: Path, text: str, is_list: bool) -> Layout:
    lines = text.split("\n")
    comments = next((at for at, line in enumerate(lines) if line.strip() and not _COMMENT.match(line)), None)
    if comments is None:
        raise InputError(f"{path}: holds no scores. Check that it is the right file.")
    try:
        layout = find_layout(lines[: comments + _SAMPLE_LINES], is_list)
    except ValueError as fault:
        raise InputError(f"{path}: {fault}. Rename one.") from fault
    if layout is None:
        remedy = "Each line of a list ends in its score." if is_list else _FORMATS
        raise InputError(f"{path}: line {comments + 1}, {lines[comments][:60]!r}, fits no score format. {remedy}")
    return layout


def _next_block(file: io.TextIOWrapper) -> str:
    return file.read(_BLOCK_CHARACTERS) + file.readline(_BLOCK_CHARACTERS)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[io.TextIOWrapper]:
    """Names need only stay distinct, so a byte that is not UTF-8 is kept as its escape."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: is not a file. Name the score file itself.")
        with path.open("rb") as raw:
            encoding = "utf-16" if raw.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
            with io.TextIOWrapper(raw, encoding, "backslashreplace") as file:
                yield file
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error}). Check the path.") from error
