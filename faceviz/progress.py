"""How long work reports, and is stopped."""

from collections.abc import Callable
from typing import TypeAlias

# Called with what is being done and the fraction finished. It stops the work by raising Cancelled.
Progress: TypeAlias = Callable[[str, float], None]
