"""The errors that faceviz raises on purpose."""


class InputError(ValueError):
    """Something the user can mend. The message names the input, the cause and the remedy."""


class NoPeopleError(InputError):
    """A folder has photos, but nothing says who is shown."""


class NoFaceError(InputError):
    """A photo was read, but no face was found in it."""


class NoLabelsError(InputError):
    """A table or embeddings were read, but the user has to say which column or file has the labels."""


class Cancelled(Exception):
    """Raised by a progress callback to stop long work between two steps."""
