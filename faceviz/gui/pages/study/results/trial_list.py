"""The third card: the selected point's trials, or the errors that it fixes and introduces. A trial opens from here."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QVBoxLayout, QWidget

from faceviz.engine.arrays import Pixels
from faceviz.errors import InputError
from faceviz.figures.pair.patch_maps import display_grey
from faceviz.figures.theme import Theme
from faceviz.gui.page import PageContext
from faceviz.gui.pages.study.results import words
from faceviz.gui.pages.study.results.state import CHANGES, Point, ResultsState
from faceviz.gui.pages.study.results.trial_grid import Tile, TrialGrid
from faceviz.gui.widgets.controls import action, button, enable
from faceviz.gui.widgets.heading import Heading
from faceviz.gui.widgets.parts import Choice, paragraph, row
from faceviz.storage.workspaces.contents import Decision
from faceviz.workflows.study.results import Item

if TYPE_CHECKING:
    from faceviz.workflows.study.analyse.trial import TrialSubjects

_OTHER_MODEL = "The folds' models are not kept, so a pair opens with your model, and its scores will differ."
# By whether the trial is genuine, and whether it is accepted.
_OUTCOMES = {
    (True, True): "true accept",
    (True, False): "false reject",
    (False, True): "false accept",
    (False, False): "true reject",
}


class TrialList(QWidget):
    _failed = Signal(str)

    def __init__(self, context: PageContext, state: ResultsState, tabs: Sequence[QAction]) -> None:
        super().__init__()
        self._context, self._state = context, state
        self._has_large_text = False
        self.heading, self.grid = Heading(), TrialGrid(self._tile_at)
        self.method = Choice(self, "Method", lambda key: state.select(key, state.selection.yaw))
        self.against = Choice(self, "Against", state.compare_with)
        self.open = action(self, "Open the selected trial", lambda: self._open(state.selection.place), "Ctrl+Return")
        self.difference, self.why_closed, self.problem = paragraph(), paragraph(), paragraph(role="problem")
        self._choices = row(self.method.button, self.against.button, None, spacing=2)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(6)
        layout.addWidget(self.heading)
        layout.addWidget(row(*(button(tab, "tab") for tab in tabs), None, spacing=2))
        for widget in (self._choices, self.difference, self.grid, self.why_closed, self.problem):
            layout.addWidget(widget, int(widget is self.grid))
        self.grid.moved.connect(lambda place: state.set(place=place))
        self.grid.opened.connect(self._open)
        self._failed.connect(self._show_problem, Qt.ConnectionType.QueuedConnection)
        state.changed.connect(self._refresh)
        self._refresh()

    def set_theme(self, theme: Theme) -> None:
        self._has_large_text = theme.hides_settings
        self._refresh()

    def _why_not_openable(self) -> str:
        if self._state.point is None:
            return "Evaluate first"
        from faceviz.workflows.study.analyse.trial import why_not_openable

        return why_not_openable(self._state.point.evaluation)

    def _refresh(self) -> None:
        state, point, chosen = self._state, self._state.point, self._state.selection
        why_not, compares = self._why_not_openable(), point is not None and chosen.listing in CHANGES
        self.heading.show_words(*(words.list_heading(state, point, not why_not) if point else ("Trials", "")))
        names = {key: state.name(key) for key in state.methods_here()}
        for choice, key in ((self.method, chosen.method), (self.against, chosen.against)):
            if key in names:
                choice.show_choice(names, key, names[key])
            choice.enable("" if len(names) > 1 else "There is only one method here", "")
        self._choices.setVisible(compares)
        self.difference.setVisible(compares and not self._has_large_text)  # The headline says it too.
        self.difference.setText(words.difference(state) if compares else "")
        self.why_closed.setText(why_not or _OTHER_MODEL)
        self.why_closed.setVisible(bool(point and (why_not or not point.evaluation.fold_models)))
        self._show_problem("")
        has_photos = bool(point and point.evaluation.faces and point.evaluation.faces.has_photos)
        self.grid.opens = not why_not
        self.grid.show_list(len(state.listed), chosen.place, has_photos, "There are none." if state.worst else "")
        enable(self.open, not why_not and len(state.listed) > 0, why_not or "The list is empty")

    def _show_problem(self, message: str) -> None:
        self.problem.setText(message)
        self.problem.setVisible(bool(message))

    def _open(self, place: int) -> None:
        from faceviz.workflows.study.analyse.trial import trial_subjects

        point = self._state.point
        if point is None or not self.open.isEnabled():
            return
        index = int(self._state.listed[place])

        def load() -> "TrialSubjects":
            try:
                return trial_subjects(point.evaluation, index, point.row.method)
            except InputError as error:
                self._failed.emit(str(error))  # The page that would report it never comes up.
                raise

        decisions = [
            Decision(_own_key(point, key), self._state.name(key), float(point.evaluation.trials.scores[key][index]), at)
            for key, at in self._thresholds(point).items()
        ]
        told = (
            f"{each.name} scored {words.score(each.score, point)}, against a threshold of "
            f"{words.score(each.threshold, point)}"
            for each in decisions
        )
        self._context.pair.open_trial(load, f"In the study, {' and '.join(told)}.", decisions)

    def _thresholds(self, point: Point) -> dict[str, float]:
        """The threshold of each method that the list judges by."""
        chosen = self._state.selection
        if chosen.listing not in CHANGES:
            return {chosen.method: self._state.threshold}
        return {key: point.summary.row(key, chosen.yaw).threshold or 0.0 for key in (chosen.method, chosen.against)}

    def _tile_at(self, place: int) -> Tile:
        state, point, chosen = self._state, self._state.point, self._state.selection
        assert point is not None
        evaluation, trials, index = point.evaluation, point.evaluation.trials, int(state.listed[place])
        thresholds, genuine = self._thresholds(point), bool(trials.genuine[index])
        scores = {key: float(trials.scores[key][index]) for key in thresholds}
        accepted = {key: scores[key] >= threshold for key, threshold in thresholds.items()}
        names, photos, items = _names(point, index), [], []
        if evaluation.faces and trials.gallery is not None and trials.probe is not None:
            items = [evaluation.faces.items[column[index]] for column in (trials.gallery, trials.probe)]
            photos = [f"{role}: {item.entry.name}" for role, item in zip(("Gallery", "Probe"), items, strict=True)]
            if not evaluation.faces.has_photos:  # With no face to tell one row of a person's from another.
                names = f"{names[0]}  ({items[0].entry.name})", f"{names[1]}  ({items[1].entry.name})"
        answers = [f"{state.name(key)}: {scores[key]:.6g}, a {_OUTCOMES[genuine, accepted[key]]}" for key in scores]
        outcome = _OUTCOMES[genuine, accepted[chosen.method]]
        if chosen.listing == "fixed":
            outcome = "now accepted" if genuine else "now rejected"
        return Tile(
            names,
            outcome,
            accepted[chosen.method] != genuine,
            words.score(scores[chosen.method], point),
            "\n".join([" and ".join(filter(None, names)), *photos, *answers]),
            tuple(crop for item in items if (crop := _grey_crop(item)) is not None),
            any(item.rendered for item in items),
        )


@functools.lru_cache(maxsize=128)
def _grey_crop(item: Item) -> Pixels | None:
    """Every step of a drag of the threshold draws the same faces again."""
    return None if item.crop is None else display_grey(item.crop)


def _names(point: Point, index: int) -> tuple[str, str]:
    from faceviz.workflows.study.analyse.errors import trial_names

    return trial_names(point.evaluation, index)


def _own_key(point: Point, key: str) -> str:
    """A method's key in its own run. In an overlay, the runs take the methods' place."""
    return origin.method if (origin := point.evaluation.origins.get(key)) else key
