"""A report's folder holds one run: an earlier run's files go, and the user's own stay."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from faceviz.engine.schemas import checked
from faceviz.errors import InputError
from faceviz.storage.atomic import replacing_together
from faceviz.storage.cache import file_digest
from faceviz.storage.json_files import read_json, write_json
from faceviz.storage.tables import read_table

RECORD, FORMAT, VERSION = ".faceviz-report.json", "faceviz-report-files", 1

_YAW = r"(_(0|[+-]?\d+(p\d+)?))?"
_FIGURES = rf"(figures/)?(eer|people|det|roc|histograms|tippett){_YAW}\.(pdf|svg)"


@contextlib.contextmanager
def one_run(folder: Path, inputs: Sequence[Path]) -> Iterator[None]:
    """What the block writes replaces the earlier run, if it ends well. A file that was edited since is the user's."""
    earlier = _recorded(folder) if (folder / RECORD).exists() else _unrecorded(folder)
    with replacing_together() as written:
        yield
        own = {path.relative_to(folder).as_posix(): at for path, at in written.items() if path.is_relative_to(folder)}
        write_json(folder / RECORD, FORMAT, VERSION, {"files": {name: file_digest(at) for name, at in own.items()}})
    for name in earlier.keys() - own.keys():
        with contextlib.suppress(OSError, ValueError):
            path = folder / name
            is_input = any(each.exists() and path.samefile(each) for each in inputs)
            if not is_input and path.resolve().is_relative_to(folder.resolve()) and file_digest(path) == earlier[name]:
                path.unlink()
                for parent in Path(name).parents[:-1]:
                    (folder / parent).rmdir()


def _recorded(folder: Path) -> dict[str, str]:
    try:
        return read_json(folder / RECORD, FORMAT, VERSION, lambda content: checked(content["files"], dict[str, str]))
    except InputError:
        return _unrecorded(folder)


def _unrecorded(folder: Path) -> dict[str, str]:
    """The first release kept no record, but its results tell which files it wrote."""
    try:
        read_json(folder / "recipe.json", "faceviz-recipe", 1, dict)
        rows = read_table(folder / "results.csv", ("method", "eer")).rows
        methods = "|".join({re.sub(r"\W", "_", row.cells["method"]) for row in rows})
        is_ours = re.compile(rf"{_FIGURES}|scores/(by_yaw/)?({methods}){_YAW}\.csv").fullmatch
        files = [path for pattern in ("*", "figures/*", "scores/*", "scores/by_yaw/*") for path in folder.glob(pattern)]
        names = {path.relative_to(folder).as_posix(): path for path in files}
        return {name: file_digest(path) for name, path in names.items() if is_ours(name)}
    except InputError:
        return {}
