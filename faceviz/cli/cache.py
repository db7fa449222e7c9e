"""The cache command."""

from typing import Annotated

import typer


def cache(clear: Annotated[bool, typer.Option("--clear", help="Delete everything in it.")] = False) -> None:
    """Show where the cache of crops, fold models and scores is, and its size."""
    from rich.filesize import decimal

    from faceviz.storage import cache as stored
    from faceviz.storage.locations import cache_folder

    if clear:
        print(f"Cleared {decimal(stored.clear())}.")
    print(f"{cache_folder()}: {decimal(stored.size())}, of at most {decimal(stored.MAX_BYTES)}.")
