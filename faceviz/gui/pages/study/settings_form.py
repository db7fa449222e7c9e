"""The recipe's settings. A mix that cannot work stays in the form, with its error, and does not reach the study."""

import math

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QVBoxLayout, QWidget

from faceviz.engine.methods.descriptors.histograms import DESCRIPTORS
from faceviz.engine.methods.joint_bayes.system import KEY, TITLE
from faceviz.engine.methods.registry import DEFAULT_PRESET, EMBEDDINGS, METHODS, is_built_in, settings_of
from faceviz.engine.methods.setting import Setting
from faceviz.errors import InputError
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.controls import action, button, enable, label
from faceviz.gui.widgets.parts import Number, OneLineLabel, allow, paragraph, row
from faceviz.workflows.study.settings import FOR_EVALUATION, GROUPING, Settings


def _sections() -> dict[str, list[Setting]]:
    """The settings that the form shows, by the title above them."""
    optional = [method for method in METHODS.values() if method.is_optional]
    return {
        "Free parts": [*METHODS[DEFAULT_PRESET].settings],
        TITLE: [*METHODS[KEY].settings],
        "Also train": [method.switch for method in optional],
        **{method.title: [*method.settings] for method in optional if method.settings and not is_built_in(method)},
        "Scoring": [FOR_EVALUATION["impostors"]],
    }


class SettingsForm(QWidget):
    """`problem` says what is wrong with the form's mix, if anything is."""

    problem_changed = Signal()

    def __init__(self, controller: StudyController) -> None:
        super().__init__()
        self._controller = controller
        self._shown: Settings | None = None
        self.problem = paragraph("", "problem")
        self._settings = {each.name: each for section in _sections().values() for each in section}
        self.numbers: dict[str, Number] = {}
        self.switches: dict[str, QCheckBox] = {}
        self.texts: dict[str, QComboBox] = {}
        self.descriptors = {key: QCheckBox(descriptor.title) for key, descriptor in DESCRIPTORS.items()}
        self.reset = action(self, "Reset to the paper's recipe", self._reset, short="Paper's recipe")

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(row(OneLineLabel("Settings", "title"), button(self.reset, "small")))
        layout.addWidget(paragraph("They apply to Train and to Evaluate."))
        layout.addWidget(self.problem)
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)
        for title, section in _sections().items():
            grid.setRowMinimumHeight(grid.rowCount(), 3)
            grid.addWidget(label(title, "title"), grid.rowCount(), 0, 1, 2)
            for setting in section:
                self._add(grid, setting)
        for box in (*self.switches.values(), *self.descriptors.values()):
            box.clicked.connect(self._edit)
        layout.addLayout(grid)
        layout.addStretch()
        controller.changed.connect(self._refresh)
        self._refresh()

    def _add(self, grid: QGridLayout, setting: Setting) -> None:
        line, name = grid.rowCount(), setting.name
        if isinstance(setting.default, tuple):
            for place, box in enumerate(self.descriptors.values()):
                grid.addWidget(box, line + place // 2, place % 2)
        elif isinstance(setting.default, bool):
            self.switches[name] = QCheckBox(setting.label.replace("&", "&&"))
            grid.addWidget(self.switches[name], line, 0, 1, 2)
        elif isinstance(setting.default, str):
            self.texts[name] = text = QComboBox(editable=not setting.choices)
            text.addItems(setting.choices or [setting.default])
            text.textActivated.connect(self._edit)
            grid.addWidget(label(setting.label), line, 0)
            grid.addWidget(text, line, 1)
        else:
            decimals = 0 if isinstance(setting.default, int) else max(2, -math.floor(math.log10(setting.step)))
            self.numbers[name] = number = Number(setting.label, setting.least, setting.most, setting.step, decimals)
            number.valueChanged.connect(self._edit)
            grid.addWidget(label(setting.label), line, 0)
            grid.addWidget(number, line, 1)

    def _edit(self) -> None:
        settings = self._controller.study.settings
        values = {name: type(self._settings[name].default)(box.value()) for name, box in self.numbers.items()}
        values |= {name: box.isChecked() for name, box in self.switches.items()}
        values |= {name: box.currentText() for name, box in self.texts.items()}
        values["descriptors"] = tuple(key for key, box in self.descriptors.items() if box.isChecked())
        try:
            settings = settings.changed(**values)
        except InputError as error:
            self._show_problem(str(error))
        else:
            self._show_problem("")
            self._controller.set_settings(settings)
        self._refresh()

    def _reset(self) -> None:
        self._shown = None
        self._controller.set_settings(self._papers())

    def _papers(self) -> Settings:
        now = self._controller.study.settings
        return Settings().taking(now, "protocol", "oracle", "seed", *GROUPING)

    def _show_problem(self, words: str) -> None:
        self.problem.setText(words[:1].upper() + words[1:])
        self.problem.setVisible(bool(words))
        self.problem_changed.emit()

    def _refresh(self) -> None:
        controller, settings = self._controller, self._controller.study.settings
        if settings != self._shown:
            self._shown = settings
            for key, number in self.numbers.items():
                number.show_value(getattr(settings, key))
            for key, box in self.switches.items():
                box.setChecked(getattr(settings, key))
            for key, text in self.texts.items():
                text.setCurrentText(getattr(settings, key))
            for key, box in self.descriptors.items():
                box.setChecked(key in settings.descriptors)
            self._show_problem("")
        busy = controller.why_busy
        no_pixels = "Embeddings have no pixels" if controller.faces and not controller.faces.has_photos else ""
        for_embeddings = {*FOR_EVALUATION, *settings_of([METHODS[EMBEDDINGS]])}
        for name, control in (self.numbers | self.switches | self.texts).items():
            allow(control, busy or ("" if name in for_embeddings else no_pixels), self._settings[name].help)
        for box in self.descriptors.values():
            allow(box, busy or no_pixels, "With no descriptor there is no Joint Bayesian")
        changed = settings != self._papers() or bool(self.problem.text())
        enable(self.reset, changed and not busy, busy or "These are the paper's settings")
