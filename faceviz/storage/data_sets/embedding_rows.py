"""What a file of embeddings or of labels is read into, whatever its format."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import NDArray

from faceviz.errors import InputError

MAX_UNPACKED_BYTES = 2**30

# Arrays by name. One that cannot be read is replaced by the reason, which is shown only if the array is needed.
Arrays: TypeAlias = dict[str, NDArray[Any] | str]

OTHER = "column "
PATH_NAMES = ("path", "file", "filename", "file_name", "image", "img", "photo", "image_id")
# What a column or an array may be called, the surest name first.
_ROLES = {
    "person": (
        *("person", "people", "person_id", "subject", "subject_id", "identity", "identities"),
        *("label", "class", "classes", "target", "gnd", "y", "id", "issame", "issame_list", "is_same", "same"),
    ),
    "name": ("name", *PATH_NAMES),
    "yaw": ("yaw",),
    "series": ("series", "session"),
}


@dataclass(frozen=True, eq=False)
class Sheet:
    """A file's `matrix` of embeddings, if it has one, and its `columns` of text: person, name, yaw and series.

    Any further column is there too, under OTHER and then its name. The other fields are as in a `DataSet`.
    """

    matrix: NDArray[Any] | None
    columns: dict[str, list[str]]
    warnings: list[str] = field(default_factory=list)
    reading: str = ""
    account: str = ""
    unused: tuple[str, ...] = ()


def check_size(path: Path, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{path}: unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Save fewer rows, as 32-bit numbers."
        )


def find_roles(names: list[str]) -> dict[str, int]:
    """Find where among `names`, which are in lower case, each of person, name, yaw and series is."""
    roles = {}
    for role, known in _ROLES.items():
        if places := [names.index(name) for word in known for name in (word, f"{word}s") if name in names]:
            roles[role] = places[0]
    return roles
