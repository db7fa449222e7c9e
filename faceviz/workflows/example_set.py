"""The rendered data set that the Study page offers, made on first use and kept in the cache."""

import shutil
import uuid
from pathlib import Path

from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage import locations

EXAMPLE_PEOPLE = 24


def example_set(progress: Progress) -> Path:
    """The set's folder. It takes its name only when whole, so that a cancel leaves no half set to be opened."""
    from faceviz.workflows.render_set import render_set

    folder = locations.cache_folder() / "examples" / f"{EXAMPLE_PEOPLE} rendered people"
    if not (folder / "manifest.csv").exists():
        draft = folder.with_name(f".{uuid.uuid4().hex[:12]}.part")
        try:
            render_set(draft, EXAMPLE_PEOPLE, 0, progress)
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
        except OSError as error:
            raise InputError(f"{folder}: cannot be written ({error.strerror}). Check its permissions.") from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder
