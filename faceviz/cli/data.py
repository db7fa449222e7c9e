"""The commands for what faceviz keeps on this machine: data, the cache and the shortcut."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from faceviz.cli.terminal import progress_bar, tell

app = typer.Typer(
    help="Download or render faces, and download the face detector or a face network.", no_args_is_help=True
)


class Downloadable(StrEnum):
    london = "london"
    lfw = "lfw"
    detector = "detector"
    network = "network"


@app.command("list")
def list_downloads() -> None:
    """Show what can be downloaded, and what is installed where."""
    from faceviz.storage.downloads.catalogue import DOWNLOADS

    for key, download in DOWNLOADS.items():
        state = f"installed at {download.location()}" if download.is_installed else "not installed"
        print(f"{key:9} {download.title}, {download.size}: {state}\n{'':9} {download.credit}")


@app.command()
def get(what: Downloadable) -> None:
    """Download one item, verify its checksum, and print where it is."""
    from faceviz.storage.downloads.catalogue import DOWNLOADS

    download = DOWNLOADS[what]
    tell(f"{download.title} ({download.size}). {download.credit}.")
    with progress_bar() as progress:
        location = download.install(progress)
    print(location)


@app.command()
def render(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    people: Annotated[int, typer.Option(metavar="N", min=1, help="How many people.")] = 20,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Another seed gives other people.")] = 0,
) -> None:
    """Write rendered heads at the paper's nine poses, and print the manifest's path."""
    from faceviz.workflows.render_set import render_set

    with progress_bar() as progress:
        manifest = render_set(folder, people, seed, progress)
    print(manifest)


def cache(clear: Annotated[bool, typer.Option("--clear", help="Delete everything in it.")] = False) -> None:
    """Show where the cache of crops, fold models and scores is, and its size."""
    from rich.filesize import decimal

    from faceviz.storage import cache as stored
    from faceviz.storage.locations import cache_folder

    if clear:
        print(f"Cleared {decimal(stored.clear())}.")
    print(f"{cache_folder()}: {decimal(stored.size())}, of at most {decimal(stored.MAX_BYTES)}.")


def shortcut(remove: Annotated[bool, typer.Option("--remove", help="Take it out again.")] = False) -> None:
    """Put faceviz in your applications menu, Applications folder or Start menu."""
    from faceviz.storage.shortcuts import add_shortcut, installed_launcher, remove_shortcut

    if not remove:
        print(f"Added {add_shortcut(installed_launcher())}")
    elif removed := remove_shortcut():
        print(f"Removed {removed}")
    else:
        print("There is no shortcut to remove.")
