"""What the commands print to standard error, as Python warnings."""

import warnings
from collections.abc import Sequence

_MOST_SKIPPED = 5


def warn_caller(sentences: Sequence[str], skipped: Sequence[tuple[str, str]]) -> None:
    """Issue a warning for each sentence, and one for skipped files, pointing at the line that called the API."""
    if skipped:
        listed = " ".join(f"{path}: {reason}" for path, reason in skipped[:_MOST_SKIPPED])
        sentences = [
            *sentences,
            f"Skipped {len(skipped)} of the files. {listed}{' …' * (len(skipped) > _MOST_SKIPPED)}",
        ]
    for sentence in sentences:
        warnings.warn(sentence, stacklevel=3)
