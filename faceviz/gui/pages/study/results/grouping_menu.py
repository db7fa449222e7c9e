"""How the trials are sorted: by side, into bands of yaw, and by a column of the data set."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from faceviz.engine.methods.setting import numbers_in
from faceviz.errors import InputError
from faceviz.gui.pages.study.results.state import ResultsState
from faceviz.gui.widgets.controls import action, button, fill
from faceviz.gui.widgets.parts import Choice, allow
from faceviz.gui.widgets.question import ask_for_text
from faceviz.workflows.study.analyse.grouping import columns_of

_BANDS = {"The set's own poses": (), "Frontal and profile": (0, 90), "0°, 45° and 90°": (0, 45, 90)}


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
