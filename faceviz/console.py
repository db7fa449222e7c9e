"""A process's standard streams and arguments, made to behave alike on every system."""

import glob
import io
import os
import sys
from collections.abc import Sequence


def prepare_process() -> None:
    """Call this first, before NumPy is imported."""
    _stand_in_for_the_console()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe or a file its old code page, which has no δ.
            is_free = not (stream.isatty() or os.environ.get("PYTHONIOENCODING"))
            # A console that lacks ° or a path's script should not cost the result.
            stream.reconfigure(encoding="utf-8" if is_free else None, errors="backslashreplace")
    if sys.platform == "darwin":
        # Apple's BLAS cannot be limited once it is loaded. `pools/threads.py` shares out the cores instead.
        os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")


def as_a_shell_would_expand(arguments: Sequence[str]) -> list[str]:
    """Windows' shells leave `~`, `*` and `?` to the program. Brackets are part of a name, as in `face[1].jpg`."""
    expanded = []
    for argument in arguments:
        name = argument if os.path.lexists(argument) else os.path.expanduser(argument)  # noqa: PTH111 (keeps the text)
        found = glob.glob(name.replace("[", "[[]")) if {"*", "?"} & {*name} else []  # noqa: PTH207
        expanded += sorted(found) or [name]
    return expanded


def _stand_in_for_the_console() -> None:
    """Under pythonw there is none, and some libraries cannot even be imported without one."""
    if sys.stderr is None:
        # joblib's workers will have none either. Unless this is set, they ask for it as they start, and die.
        # It must be empty: any other value makes pythonw.exe itself ask.
        os.environ["PYTHONFAULTHANDLER"] = ""
    # In this order, each takes its usual descriptor, which a pipe or a user's file would otherwise get.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8", errors="replace"))  # noqa: PTH123, SIM115
