"""A process with no console, as under pythonw. Some libraries cannot even be imported without one."""

import os
import sys


def stand_in_for_the_console() -> None:
    if sys.stderr is None:
        # joblib's workers will have none either. Unless this is set, they ask for it as they start, and die.
        # It must be empty: any other value makes pythonw.exe itself ask.
        os.environ["PYTHONFAULTHANDLER"] = ""
    # In this order, each takes its usual descriptor, which a pipe or a user's file would otherwise get.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8", errors="replace"))  # noqa: PTH123, SIM115
