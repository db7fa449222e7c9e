"""What a worksheet leaves out, so that it does not give an answer away."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from faceviz.learn.lesson import GoalTask, NumberTask, Step

BLANK = "_____"

_NUMBER = re.compile(r"[−+]?(?<![\w.])([0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?)")
# As `wording` spells them, alone or at a sentence's end.
_VERDICT = re.compile(
    r"^(?:same|different|inconclusive|same withheld|leans .*)$"
    r"|(?<= )(?:says (?:same|different) pe|is inconclusive|scores high, ).*"
)


@dataclass(frozen=True)
class Spoilers:
    """A step's spoilers. `answer` is its reveal or its key, as plain text."""

    step: Step
    answer: str

    def readings(self, readings: Mapping[str, str]) -> dict[str, str]:
        """A sum keeps the values that it starts from. Any other question has every live result blanked."""
        task = self.step.exercise.task if self.step.exercise else None
        is_sum = isinstance(task, NumberTask | GoalTask)
        results = {number.name for number in self.step.demo.numbers}
        return {
            name: BLANK if name in results and (not is_sum or self._tells(text)) else text
            for name, text in readings.items()
        }

    def hidden(self, words: str) -> str:
        """A picture's words without the numbers of the answer, and without a pair's verdicts."""
        words = _VERDICT.sub("?", words) if self.step.pair else words
        return _NUMBER.sub(lambda number: "?" if self._tells(number[0]) else number[0], words)

    def _tells(self, words: str) -> bool:
        return any(_agree(shown, secret) for shown in _NUMBER.findall(words) for secret in _NUMBER.findall(self.answer))


def _agree(first: str, second: str) -> bool:
    """Whether two numbers are the same, as far as the shorter is printed. A whole number must match as it stands."""
    digits = min(len(each.partition(".")[2]) for each in (first, second))
    difference = abs(float(first.replace(",", "")) - float(second.replace(",", "")))
    return difference <= 0.5001 * 10.0**-digits if digits else not difference
