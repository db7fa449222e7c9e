"""The results of a study, left to right: the curve, a point of it, and that point's trials."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QMenu, QSizePolicy, QStackedWidget, QWidget

from faceviz.figures.theme import Theme
from faceviz.gui.page import GAP, Entries, PageContext
from faceviz.gui.pages.study.results import words
from faceviz.gui.pages.study.results.export import FigureExport, ReportExport
from faceviz.gui.pages.study.results.measures import Measures
from faceviz.gui.pages.study.results.menus import GroupingMenu, RunMenu
from faceviz.gui.pages.study.results.point_plots import CmcPlot, GroupPlot, Histograms, TradeOffs
from faceviz.gui.pages.study.results.pose_plot import Legend, PosePlot, is_dot_plot
from faceviz.gui.pages.study.results.state import CHANGES, KINDS, PLOTS, ResultsState, Selection
from faceviz.gui.pages.study.results.trial_list import TrialList
from faceviz.gui.widgets.card import Card
from faceviz.gui.widgets.controls import action, button, enable, fill, label, refill
from faceviz.gui.widgets.heading import Heading
from faceviz.gui.widgets.parts import above, paragraph, row
from faceviz.workflows.wording import spelt_out

_PLOT_ENTRIES = {
    "scores": "Score distributions",
    "det": "DET curve",
    "roc": "ROC curve",
    "tippett": "Tippett plot",
    "cmc": "CMC curve",
    "groups": "Errors by group",
}
_PLOT_KEYS = {"scores": "Ctrl+4", "det": "Ctrl+5", "roc": "Ctrl+6", "tippett": "Ctrl+7"}
_LIST_ENTRIES = {
    "genuine": ("Genuine trials, worst first", "Ctrl+8"),
    "impostor": ("Impostor trials, worst first", "Ctrl+9"),
    "fixed": ("Errors fixed, against another method", "Ctrl+M"),
    "introduced": ("Errors introduced, against another method", "Ctrl+Shift+M"),
}
# Large text leaves room for one word on a tab. The list's heading has the rest.
_LISTINGS_IN_OLDER_WORKSPACES = {"mended": "fixed", "caused": "introduced"}
_SHORT_CHANGES = {"fixed": "Fixed", "introduced": "Introduced"}


class ResultsView(QWidget):
    changed = Signal()

    def __init__(self, context: PageContext) -> None:
        super().__init__()
        self.state = state = ResultsState(context.study, self)
        self._has_large_text = False
        self.export = ReportExport(context, self)
        self.curve, self.legend = PosePlot(state), Legend(state)
        self.histograms, self.trade_offs, self.measures = Histograms(state), TradeOffs(state), Measures(state)
        self.cmc, self.groups = CmcPlot(state), GroupPlot(state)
        self.runs, self.grouping, self.figure = (
            RunMenu(self, state),
            GroupingMenu(self, state),
            FigureExport(self, state),
        )
        self._build_actions()
        self.trials = TrialList(context, state, list(self.lists.values()))
        self._lay_out()
        self._build_menus()
        state.changed.connect(self._refresh)
        self.export.changed.connect(self._refresh_export)
        self._refresh()
        self._refresh_export()

    def headline(self) -> tuple[str, str]:
        return words.headline(self.state)

    def view_state(self) -> dict[str, Any]:
        """The view is given as JSON, for a workspace."""
        chosen = self.state.selection
        kept = {name: getattr(chosen, name) for name in ("method", "yaw", "against", "plot", "listing")}
        return kept | {"hidden": None if chosen.hidden is None else sorted(chosen.hidden)}

    def restore_view(self, kept: dict[str, Any]) -> None:
        """It may come before the evaluation does. What is not understood goes back to its default."""
        method, against, plot, listing = (str(kept.get(name, "")) for name in ("method", "against", "plot", "listing"))
        listing = _LISTINGS_IN_OLDER_WORKSPACES.get(listing, listing)
        yaw, hidden = kept.get("yaw"), kept.get("hidden")
        wanted = Selection(
            method,
            yaw if isinstance(yaw, int | float) else None,
            against,
            frozenset(map(str, hidden)) if isinstance(hidden, list) else None,
            plot if plot in PLOTS else Selection.plot,
            listing=listing if listing in _LIST_ENTRIES else Selection.listing,
        )
        self.state.settle(wanted)

    def set_theme(self, theme: Theme) -> None:
        self._has_large_text = theme.hides_settings
        self._refresh()

    def _build_actions(self) -> None:
        state = self.state

        def steps(run: Callable[[int], None], *ways: tuple[str, str]) -> list[QAction]:
            return [action(self, text, partial(run, by), key) for by, (text, key) in zip((-1, 1), ways, strict=True)]

        self.plots = {
            key: action(self, text, partial(state.set, plot=key), _PLOT_KEYS.get(key), short=PLOTS[key], checkable=True)
            for key, text in _PLOT_ENTRIES.items()
        }
        self.lists = {
            key: action(self, text, partial(state.list_trials, key), shortcut, checkable=True)
            for key, (text, shortcut) in _LIST_ENTRIES.items()
        }
        self.reset = action(
            self, "Threshold back to equal error", partial(state.set, threshold=None), "Ctrl+0", short="Reset"
        )
        self.pose_steps = steps(state.step_pose, ("Previous pose", "Alt+Left"), ("Next pose", "Alt+Right"))
        self.method_steps = steps(state.step_method, ("Method below", "Alt+Down"), ("Method above", "Alt+Up"))
        self.threshold_steps = steps(
            state.step_threshold, ("Lower threshold", "Ctrl+-"), ("Higher threshold", "Ctrl+=")
        )
        self.bin_steps = steps(
            state.step_bin, ("Trials of a lower bin", "Alt+PgUp"), ("Trials of a higher bin", "Alt+PgDown")
        )
        self.explain = action(self, "Explain the selected point", self.measures.explain, "I")
        self.all_methods = action(self, "All methods", state.toggle_all_methods, "A", checkable=True)
        self.shown: dict[str, QAction] = {}

    def _lay_out(self) -> None:
        self._curve_heading, self._point_heading = Heading(), Heading()
        self.faces_box, self._status = QCheckBox("Include faces"), label("", "muted")
        self.faces_box.clicked.connect(self.export.with_faces.trigger)
        self._cancel_button, self._reset_button = button(self.export.cancel, "flat"), button(self.reset, "tab")
        self._export_button = button(self.export.start)
        exporting = row(self._export_button, self.faces_box, self._status, self._cancel_button, None, spacing=8)
        self._all_button = button(self.all_methods, "tab")
        menus = self.runs.button, self.runs.method.button, self.grouping.button
        self._choices = row(*menus, None, self._all_button, spacing=2)
        self.spellings, self._plot_stack = paragraph(), QStackedWidget()
        for plot in (self.histograms, self.trade_offs, self.cmc, self.groups):
            self._plot_stack.addWidget(plot)
        self._plot_tabs = {key: button(tab, "tab") for key, tab in self.plots.items()}
        tabs = row(*self._plot_tabs.values(), None, self._reset_button, spacing=2)
        for bar in (exporting, tabs):
            bar.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        curve = above((self.curve, 1), (self.legend, 0), (self.spellings, 0), gap=4)
        layout = self._cards = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(GAP)
        for frame in (
            Card(self._curve_heading, self._choices, curve, exporting),
            Card(self._point_heading, tabs, self._plot_stack, self.measures),
            Card(self.trials),
        ):
            # Or the cards would change width with the names that they hold.
            frame.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            layout.addWidget(frame)

    def _build_menus(self) -> None:
        trials, export = self.trials, self.export
        self._shown_menu = QMenu("Methods shown", self)
        curve = fill(
            QMenu("Curve", self),
            *self.pose_steps,
            *self.method_steps,
            None,
            self.all_methods,
            self._shown_menu,
            self.runs.method.menu,
            self.grouping.menu,
        )
        point = fill(
            QMenu("Point", self), *self.plots.values(), None, *self.threshold_steps, self.reset, None, self.explain
        )
        listed = fill(
            QMenu("Trials", self),
            *(*self.lists.values(), None, *self.bin_steps, None),
            *(trials.method.menu, trials.against.menu, None, trials.open),
        )
        self.entries = Entries(
            export=[export.start, export.with_faces, export.cancel], edit=[self.runs.menu], view=[curve, point, listed]
        )

    def _refresh(self) -> None:
        state, point, chosen = self.state, self.state.point, self.state.selection
        title = "Equal error rate (EER) by " + ("method" if point and is_dot_plot(point) else "pose")
        detail = "With 95% intervals. Click a point"
        is_alone = len(state.measured()) == 1
        if is_alone:
            title, detail = "Equal error rate (EER)", "With its 95% interval"
        elif point and point.evaluation.origins:
            title, detail = (
                f"{state.study.runs.methods[state.study.runs.method]}'s EER, run by run",
                point.evaluation.protocol,
            )
        self._curve_heading.show_words(title, detail)
        self.spellings.setText(spelt_out(map(state.name, (chosen.method, chosen.against))))
        is_wanted = point and not (self._has_large_text or point.evaluation.study.is_scores)
        self.spellings.setVisible(bool(is_wanted and self.spellings.text()))
        self._choices.setVisible(bool(state.study.runs.shown))
        for place, share in enumerate((29, 36, 35) if is_alone else (33, 33, 34)):
            self._cards.setStretch(place, share)
        self._point_heading.show_words(
            *((words.point_name(state, point.row), words.trial_counts(point.row)) if point else ("Scores", ""))
        )
        self.curve.setAccessibleDescription(words.point_tip(state, point.row) if point else "")
        plots = {"scores": self.histograms, "cmc": self.cmc, "groups": self.groups}
        self._plot_stack.setCurrentWidget(plots.get(chosen.plot, self.trade_offs))
        for choices, current in ((self.plots, chosen.plot), (self.lists, chosen.listing)):
            for key, choice in choices.items():
                choice.setChecked(key == current)
        for key, name in (KINDS | CHANGES).items():
            count = f" {sum(map(len, getattr(state.changes, key))):,}" if state.changes and key in CHANGES else ""
            self.lists[key].setIconText(_SHORT_CHANGES.get(key, name) if self._has_large_text else name + count)
        offered = {"cmc": point and point.row.cmc, "groups": point and point.summary.groups}
        offered |= dict.fromkeys(("roc", "tippett") * self._has_large_text)  # They stay in the menu.
        for key, tab in self._plot_tabs.items():
            tab.setVisible(key == chosen.plot or bool(offered.get(key, True)))
        self._reset_button.setVisible(chosen.threshold is not None)
        self._refresh_shown()
        always = *self.plots.values(), *map(self.lists.__getitem__, KINDS), *self.threshold_steps, *self.bin_steps
        for actions, possible, why_not in (
            ((*always, self.explain), True, ""),
            (self.pose_steps, point and not is_dot_plot(point), "There is only one pose"),
            ((*self.method_steps, *map(self.lists.__getitem__, CHANGES)), chosen.against, "There is only one method"),
            ((self.reset,), chosen.threshold is not None, "The threshold is at equal error"),
        ):
            for each in actions:
                enable(each, bool(point and possible), why_not if point else "Evaluate first")
        self.changed.emit()

    def _refresh_shown(self) -> None:
        state = self.state
        methods = list(dict.fromkeys(row.method for row in state.measured()))
        if methods != list(self.shown):
            for old in self.shown.values():
                old.deleteLater()
            self.shown = {key: action(self, "", partial(state.toggle_method, key), checkable=True) for key in methods}
            refill(self._shown_menu, *self.shown.values())
        self._shown_menu.setEnabled(bool(methods))
        for key, choice in self.shown.items():
            choice.setText(state.name(key).replace("&", "&&"))  # Every score file has the same key, and its own name.
            choice.setChecked(key not in state.hidden)
        self.all_methods.setChecked(not state.hidden)
        enable(self.all_methods, bool(state.hidden or state.beyond_headline), "No method is left out")
        self._all_button.setVisible(self.all_methods.isEnabled())

    def _refresh_export(self) -> None:
        with_faces, status = self.export.with_faces, self.export.status
        self.faces_box.setChecked(with_faces.isChecked())
        self.faces_box.setEnabled(with_faces.isEnabled())
        self.faces_box.setToolTip(with_faces.toolTip())
        self.faces_box.setVisible(not status)
        self._export_button.setVisible(not status)
        self._status.setText(status)
        self._status.setVisible(bool(status))
        self._cancel_button.setVisible(bool(status))
