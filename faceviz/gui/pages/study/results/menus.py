"""The menus over the curve: which runs show, and how their trials are grouped."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from faceviz.engine.methods.setting import numbers_in
from faceviz.errors import InputError
from faceviz.gui.pages.study.results.state import ResultsState
from faceviz.gui.widgets.controls import action, button, enable, fill, refill
from faceviz.gui.widgets.dialogs import Role, ask, ask_for_text
from faceviz.gui.widgets.parts import Choice, allow
from faceviz.workflows.study.analyse.grouping import columns_of
from faceviz.workflows.study.analyse.runs import SWEEPS, RunList, swept, titles
from faceviz.workflows.wording import printable

_LONGEST_NAME = 80
_BANDS = {"The set's own poses": (), "Frontal and profile": (0, 90), "0°, 45° and 90°": (0, 45, 90)}


class RunMenu(QObject):
    def __init__(self, parent: QWidget, state: ResultsState) -> None:
        super().__init__(parent)
        self._parent, self._state, self._study = parent, state, state.study
        self._titles: list[str] | None = None
        self.runs: list[QAction] = []
        self.overlays: list[QAction] = []
        self.menu, self._overlay_menu = QMenu("Runs", parent), QMenu("Overlay", parent)
        self.button = button(self.menu, "flat")
        self.method = Choice(parent, "Method", lambda key: self._study.show_runs(replace(self._study.runs, method=key)))
        self.method.menu.setTitle("Method of the overlay")
        self.every = action(self, "Every run of this set", partial(self._overlay_all, True))
        self.alone = action(self, "None", partial(self._overlay_all, False))
        self.sweeps = {
            key: action(self, f"{key.replace('_', ' ').capitalize()}…", partial(self._sweep, key)) for key in SWEEPS
        }
        self._sweep_menu = fill(QMenu("Sweep a setting", parent), *self.sweeps.values())
        self.rename = action(self, "Name this run…", self._rename)
        self.delete = action(self, "Delete this run…", self._delete)
        self._study.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study, kept = self._study, self._study.runs
        if (names := [printable(title) for title in titles(kept.runs)]) != self._titles:
            self._list(names)
        shown = kept.shown if study.evaluation else ()
        for number, (run, overlay) in enumerate(zip(self.runs, self.overlays, strict=True)):
            run.setChecked(number in shown[:1])
            overlay.setChecked(number in shown)
            why_not = "This run leads" if number in shown[:1] else "It has other data, or another kind of protocol"
            enable(overlay, number in kept.comparable and number not in shown[:1], why_not)
        self._overlay_menu.setEnabled(bool(shown) and len(kept.comparable) > 1)
        for entry in (self.rename, self.delete):
            enable(entry, bool(shown), "Evaluate first")
        trains = study.faces is not None and not (study.study.model or study.study.protocol.only)
        for key, entry in self.sweeps.items():
            matters = trains and study.faces is not None and (study.faces.has_photos or key == "dimensions")
            enable(entry, matters, "It changes nothing here")
        self.menu.setEnabled(not study.task)
        allow(self.button, study.why_busy, "Show, overlay, name and sweep runs")
        self.button.setText(f"Runs: {len(shown)} of {len(names)} ▾" if shown[1:] or names[1:] else "Runs ▾")
        self.method.button.setVisible(kept.overlay is not None)
        self.method.enable(study.why_busy or ("" if kept.overlay else "No runs are overlaid"), "")
        if kept.overlay:
            self.method.show_choice(kept.methods, kept.method, kept.methods[kept.method])

    def _list(self, names: list[str]) -> None:
        old, self._titles, study = [*self.runs, *self.overlays], names, self._study
        texts = [name.replace("&", "&&") for name in names]
        self.runs, self.overlays = (
            [action(self, text, partial(run, number), tip=tip, checkable=True) for number, text in enumerate(texts)]
            for run, tip in (
                (study.choose_run, "Show this run, and take up its settings"),
                (lambda number: self._overlay(study.runs.toggled(number)), "Draw this run with the others"),
            )
        )
        refill(self._overlay_menu, self.every, self.alone, None, *self.overlays)
        refill(self.menu, *self.runs, None, self._overlay_menu, self._sweep_menu, None, self.rename, self.delete)
        for entry in old:
            entry.deleteLater()

    def _overlay(self, wanted: RunList) -> None:
        """An overlay begins with the method that is selected."""
        self._study.show_runs(
            wanted if self._study.runs.overlay else replace(wanted, method=self._state.selection.method)
        )

    def _overlay_all(self, is_on: bool) -> None:
        kept = self._study.runs
        self._overlay(replace(kept, shown=tuple(dict.fromkeys([kept.shown[0], *kept.comparable * is_on]))))

    def _sweep(self, setting: str) -> None:
        typed = ask_for_text(
            self._parent, f"A run for each of these values of {setting.replace('_', ' ')}:", SWEEPS[setting]
        )
        try:
            if typed is not None:
                self._study.sweep(swept(self._study.study, setting, typed), setting)
        except InputError as error:
            self._study.report(error)

    def _rename(self) -> None:
        kept = self._study.runs
        typed = ask_for_text(
            self._parent, "The run's name. Without one, it goes by its settings:", kept.runs[kept.shown[0]].name
        )
        if typed is not None and self._study.runs is kept:
            self._study.rename_run(typed[:_LONGEST_NAME])

    def _delete(self) -> None:
        kept, answers = self._study.runs, {"Cancel": Role.RejectRole, "Delete": Role.DestructiveRole}
        question = f"Delete the run “{titles(kept.runs)[kept.shown[0]]}”?"
        if (
            ask(self._parent, question, "The same settings make it again.", answers) == "Delete"
            and self._study.runs is kept
        ):
            self._study.delete_run()


class GroupingMenu(QObject):
    def __init__(self, parent: QWidget, state: ResultsState) -> None:
        super().__init__(parent)
        self._parent, self._state, study = parent, state, state.study
        self.pool = action(self, "Pool left and right", self._toggle_pooling, checkable=True)
        self.bands = {
            bands: action(self, title, partial(study.regroup, bands=bands), checkable=True)
            for title, bands in _BANDS.items()
        }
        self.other_bands = action(self, "Other bands…", self._ask_for_bands, checkable=True)
        self.column = Choice(parent, "Group by", self._group_by)
        entries = self.pool, None, *self.bands.values(), self.other_bands, None, self.column.menu
        self.menu = fill(QMenu("Grouping", parent), *entries)
        self.button = button(self.menu, "flat")
        study.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study, settings = self._state.study, self._state.study.study.settings
        has_yaws = study.evaluation is not None and study.evaluation.trials.yaw is not None
        why_not = study.why_busy or ("" if has_yaws else "These trials have no yaws")
        self.menu.setEnabled(not why_not)
        allow(self.button, why_not, "Pool the sides, choose bands of yaw, or group by a column")
        self.pool.setChecked(settings.pool_sides)
        for bands, choice in self.bands.items():
            choice.setChecked(bands == settings.bands)
        self.other_bands.setChecked(settings.bands not in self.bands)
        columns = [*(columns_of(study.faces) if study.faces and has_yaws else ()), settings.group_by]
        self.column.show_choice({"": "Nothing"} | {name: name for name in columns if name}, settings.group_by, "")
        self.column.menu.setEnabled(len(self.column.options) > 1)

    def _toggle_pooling(self) -> None:
        self._state.study.regroup(pool_sides=self.pool.isChecked())

    def _group_by(self, column: str) -> None:
        self._state.study.regroup(group_by=column)
        self._state.set(plot="groups" if column else "scores")

    def _ask_for_bands(self) -> None:
        study = self._state.study
        now = ", ".join(f"{band:g}" for band in study.study.settings.bands or (0, 30, 60, 90))
        typed = ask_for_text(self._parent, "Each probe counts at the nearest of these yaws:", now)
        try:
            self._refresh() if typed is None else study.regroup(bands=numbers_in(typed, "bands"))
        except InputError as error:
            study.report(error)
