"""Undo as a list of frozen states and a cursor."""

from typing import Generic, TypeVar

State = TypeVar("State")

_STEPS_KEPT = 100


class History(Generic[State]):
    def __init__(self, first: State) -> None:
        self._states = [first]
        self._cursor = 0
        self._gesture: object = None

    @property
    def current(self) -> State:
        return self._states[self._cursor]

    @property
    def can_undo(self) -> bool:
        return self._cursor > 0

    @property
    def can_redo(self) -> bool:
        return self._cursor < len(self._states) - 1

    def push(self, state: State, gesture: object = None) -> None:
        """Add a state. Edits that name the same gesture, such as the moves of one drag, are one step."""
        if state == self.current:
            return
        continues = gesture is not None and gesture == self._gesture
        self._states = [*self._states[: self._cursor + (not continues)], state][-_STEPS_KEPT:]
        self._cursor = len(self._states) - 1
        self._gesture = gesture

    def step(self, direction: int) -> None:
        self._cursor = min(max(self._cursor + direction, 0), len(self._states) - 1)
        self._gesture = None
