"""What a worksheet must not show: the answer, and whatever it leaves blank."""

import re
from collections.abc import Collection, Mapping

from faceviz.learn.lesson import GoalTask, NumberTask, Step

BLANK = "_____"

_NUMBER = re.compile(r"[−+]?(?<![\w.])([0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?)")
# As `wording` spells them, alone or at a sentence's end.
_VERDICT = re.compile(
    r"^(?:same|different|inconclusive|same withheld|leans .*)$"
    r"|(?<= )(?:says (?:same|different) pe|is inconclusive|scores high, ).*"
)


class Spoilers:
    """A step's spoilers. `answer` is its reveal or its key, as plain text, and `readings` are as the sheet prints them.

    A sum keeps the values that it starts from. Any other question has its live results blanked, but for those that
    its own words or settings state.
    """

    def __init__(self, step: Step, answer: str, readings: Mapping[str, str]) -> None:
        self._step, self._secrets = step, numbers_in(answer)
        options = getattr(step.exercise and step.exercise.task, "options", ())
        words = " ".join([step.title, *step.paragraphs, *step.formulas, step.question, *options])
        named = set(re.findall(r"@(\w+)", words)) & {number.name for number in step.demo.numbers}
        is_sum = bool(step.exercise and isinstance(step.exercise.task, NumberTask | GoalTask))
        settings = (readings[each.name] for each in step.demo.controls if not getattr(each, "on_picture", False))
        stated = set(numbers_in(" ".join([words, *settings])))

        def is_blank(text: str) -> bool:
            is_given = is_sum or text.endswith(".") or bool(stated.intersection(numbers_in(text)))
            return not is_given or any(map(self._is_secret, numbers_in(text)))

        self._readings, self._results = readings, {name: readings[name] for name in named}
        self._elsewhere: Collection[str] = ()
        self.blanked = {name: readings[name] for name in named if is_blank(readings[name])}
        told = (readings[each.name] for each in step.demo.numbers if readings[each.name] in answer)
        self._verdicts = set(filter(str.isalpha, [*self.blanked.values(), *told]))

    @property
    def readings(self) -> dict[str, str]:
        return {**self._readings, **dict.fromkeys(self.blanked, BLANK)}

    @property
    def telling_numbers(self) -> list[str]:
        """What no other step may print either. A whole number there is most likely something else."""
        return [*filter(_digits, [*self._secrets, *numbers_in(" ".join(self.blanked.values()))])]

    def hide_too(self, numbers: Collection[str]) -> None:
        self._elsewhere = numbers
        self.blanked |= {
            name: text for name, text in self._results.items() if any(each in numbers for each in numbers_in(text))
        }

    def hidden(self, words: str) -> str:
        """A picture's words without the numbers of the answer and of the blanks, and without a pair's verdicts."""
        words = _VERDICT.sub("?", words) if self._step.pair else words
        for word in self._verdicts:
            words = words.replace(f": {word}", ": ?")
        return _NUMBER.sub(
            lambda found: "?" if self._is_secret(found[1]) or self._is_blanked(found[1]) else found[0], words
        )

    def _is_secret(self, number: str) -> bool:
        return any(_agree(number, secret) for secret in self._secrets)

    def _is_blanked(self, number: str) -> bool:
        """A rough number, such as a label's 0.8, is too often a given to count as the blank 0.75."""
        blanks = numbers_in(" ".join(self.blanked.values()))
        return number in self._elsewhere or any(
            number == each or (min(_digits(number), _digits(each)) > 1 and _agree(number, each)) for each in blanks
        )


def numbers_in(words: str) -> list[str]:
    return _NUMBER.findall(words)


def _digits(number: str) -> int:
    return len(number.partition(".")[2])


def _agree(first: str, second: str) -> bool:
    """Whether two numbers are the same, as far as the shorter is printed. A whole number must match as it stands."""
    digits = min(_digits(first), _digits(second))
    difference = abs(float(first.replace(",", "")) - float(second.replace(",", "")))
    return difference <= 0.5001 * 10.0**-digits if digits else not difference
