"""Which offered photos may join the gallery, and why the others may not."""

from collections.abc import Callable, Iterable, Sequence

from faceviz.errors import InputError
from faceviz.workflows.pair.copies import without_copies
from faceviz.workflows.pair.subjects import Subject
from faceviz.workflows.wording import file_name


def load_each(loaders: Iterable[Callable[[], Subject]]) -> tuple[list[Subject], list[str]]:
    """The photos with a face, and a notice for each of the others. One bad file does not cost the rest."""
    usable, notices = [], []
    for load in loaders:
        try:
            subject = load()
        except InputError as error:
            notices.append(str(error))
            continue
        if subject.face:
            usable.append(subject)
        else:
            name = file_name(subject.photo.name)
            notices.append(f"{name}: no face was found, so it was not added. Use one with a larger, upright face.")
    return usable, notices


def without_repeats(offered: Sequence[Subject], present: Sequence[Subject]) -> tuple[list[Subject], list[str]]:
    """The photos that are new, and notices of the rest."""
    (fresh, copies), notices = without_copies(offered, present), []
    for copy, original in copies:
        name, original_name = file_name(copy.photo.name), file_name(original.photo.name)
        alias = "" if name == original_name else f" as {original_name}"
        notices.append(f"{name}: is already in the gallery{alias}, so it was not added.")
    return fresh, notices
