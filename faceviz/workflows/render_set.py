"""Writing a data set of rendered heads at the paper's nine poses."""

from pathlib import Path

from faceviz.engine.faces.face import POINT_NAMES
from faceviz.engine.heads.render import render_head
from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage.outputs import writing
from faceviz.storage.photos.photo import write_rendered
from faceviz.storage.tables.records import write_table

PAPER_YAWS = (-60, -40, -25, -15, 0, 15, 25, 40, 60)


def render_set(folder: Path, people: int, seed: int, progress: Progress) -> Path:
    """Write a folder per person, each pose another shot, and return the manifest's path."""
    _require_empty(folder)
    manifest, columns = folder / "manifest.csv", [f"{name}_{axis}" for name in POINT_NAMES for axis in "xy"]
    with writing([manifest], inputs=()):
        rows = []
        for person in range(people):
            progress("Rendering heads", person / people)
            name = f"rendered_{person + 1:03d}"
            for shot, yaw in enumerate(PAPER_YAWS):
                head = render_head(person, yaw, seed=seed, shot=shot)
                relative = f"{name}/{name}_yaw{yaw:+03d}.png"
                write_rendered(folder / relative, head.image, head.face, head.scene)
                rows.append([relative, name, yaw, *head.face.array.round(3).ravel().tolist()])
        write_table(manifest, ["path", "person", "yaw", *columns], rows)
    return manifest


def _require_empty(folder: Path) -> None:
    try:
        taken = folder.exists() and (not folder.is_dir() or any(not p.name.startswith(".") for p in folder.iterdir()))
    except OSError as error:
        raise InputError(f"{folder}: cannot be opened ({error.strerror}). Choose another folder.") from error
    if taken:
        raise InputError(f"{folder}: exists and is not an empty folder. Choose a new or empty one.")
