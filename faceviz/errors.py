"""The errors that faceviz raises on purpose."""


class InputError(ValueError):
    """Something the user can mend. The message names the input, the cause and the remedy."""


class NoPeopleError(InputError):
    """A folder has photos, but nothing says who is shown."""


class NoFaceError(InputError):
    """A photo was read, but no face was found in it."""


class NoLabelsError(InputError):
    """Embeddings were read, but a file with their people has to be named."""


class Cancelled(Exception):
    """Raised by a progress callback to stop long work between two steps."""
