"""`faceviz-window`: the open command for a desktop, where there is no console to print to."""

import sys
import traceback

from faceviz.console import prepare_process
from faceviz.errors import InputError
from faceviz.gui.shell.startup import show_startup_error


def main() -> int:
    prepare_process()
    try:
        return _open_window(sys.argv[1:])
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        # Typer's usage errors have no public base class.
        mendable = str(error) if isinstance(error, InputError) else getattr(error, "format_message", str)()
        message = mendable or f"{type(error).__name__}: {error}"
        details = "" if mendable else traceback.format_exc()
        print(details or f"Error: {message}", file=sys.stderr)
        show_startup_error(message, details)
        return 2 if mendable else 1


def _open_window(arguments: list[str]) -> int:
    # Imported here, so that a broken installation gets its message too.
    from faceviz.cli import app

    if sys.platform == "win32":
        import ctypes

        from faceviz.storage.shortcuts import APP_ID

        # Or the taskbar would show Python's icon.
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(APP_ID)
    return app(["open", *arguments], prog_name="faceviz", standalone_mode=False) or 0
