"""The headline and its note: the page's own for a finished comparison, or else why there is none."""

from collections.abc import Callable

from PySide6.QtGui import QPainter

from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.panel import Panel
from faceviz.gui.widgets.headline import draw_headline
from faceviz.workflows.comparison import Comparison


class Answer(Panel):
    def __init__(self, controller: PairController, word: Callable[[Comparison], tuple[str, str]]) -> None:
        super().__init__(controller, "Answer")
        self._word = word

    def shows(self) -> object:
        return self.words()

    def follow(self) -> None:
        super().follow()
        if isinstance(self._shown, tuple):  # Dimmed words are out of date.
            self.setAccessibleDescription(" ".join(self._shown))

    @property
    def is_dimmed(self) -> bool:
        controller, comparison = self.controller, self.controller.comparison
        return bool(comparison and (controller.mapped_system or comparison.deciding_method) in controller.lagging)

    def words(self) -> tuple[str, str]:
        controller, pair = self.controller, self.controller.pair
        if comparison := controller.comparison:
            return self._word(comparison)
        for role, subject in (("gallery", pair.gallery), ("probe", pair.probe)):
            if subject and subject.face is None:
                return (
                    f"No face was found in the {role} photo.",
                    "Click its five points, or open another photo.",
                )
        if lacking := [each.slot for each in pair.absent if each.slot != "oracle" and not pair.subject(each.slot)]:
            return f"The {lacking[0]} photo is missing.", "Locate it from the File menu, or open another photo."
        if controller.comparison_error:
            return "These faces cannot be compared.", "Undo goes back a step."
        return ("Comparing…", "") if not controller.jobs.is_idle else ("Open two photos to compare.", "")

    def draw(self, painter: QPainter) -> None:
        draw_headline(self, painter, *self.words())
