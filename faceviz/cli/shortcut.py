"""The shortcut command."""

from typing import Annotated

import typer


def shortcut(remove: Annotated[bool, typer.Option("--remove", help="Take it out again.")] = False) -> None:
    """Put faceviz in your applications menu, Applications folder or Start menu."""
    from faceviz.storage.shortcuts import add_shortcut, installed_launcher, remove_shortcut

    if not remove:
        print(f"Added {add_shortcut(installed_launcher())}")
    elif removed := remove_shortcut():
        print(f"Removed {removed}")
    else:
        print("There is no shortcut to remove.")
