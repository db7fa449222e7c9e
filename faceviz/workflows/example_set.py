"""The rendered sets that the Study and Search pages offer, made on first use and kept in the cache."""

import shutil
from collections.abc import Callable
from pathlib import Path

from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage import cache
from faceviz.storage.atomic import temporary_name
from faceviz.storage.photos.photo import write_rendered

EXAMPLE_PEOPLE = 24


def example_set(progress: Progress) -> Path:
    from faceviz.workflows.render_set import render_set

    return _made_once(f"{EXAMPLE_PEOPLE} rendered people", lambda draft: render_set(draft, EXAMPLE_PEOPLE, 0, progress))


def example_gallery(progress: Progress) -> Path:
    """A folder with a frontal photo of each person, including the people of the first example pairs."""
    from faceviz.engine.heads.render import render_head

    def render(draft: Path) -> None:
        for person in range(EXAMPLE_PEOPLE):
            progress("Rendering heads", person / EXAMPLE_PEOPLE)
            head = render_head(person, 0.0)
            write_rendered(draft / f"head {person + 1}.png", head.image, head.face, head.scene)

    return _made_once(f"{EXAMPLE_PEOPLE} rendered heads", render)


def _made_once(name: str, make: Callable[[Path], object]) -> Path:
    """The cached folder `name`, made if needed. It is built under a temporary name, so a cancel leaves nothing."""
    folder = cache.private_folder() / "examples" / name
    if len(list(folder.glob("*"))) < EXAMPLE_PEOPLE:
        draft = temporary_name(folder.parent)
        try:
            make(draft)
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
        except OSError as error:
            raise InputError(f"{folder}: cannot be written ({error.strerror}). Check its permissions.") from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder
