"""The recipe's settings. A mix that cannot work stays in the form, with its error, and does not reach the study."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QVBoxLayout, QWidget

from faceviz.engine.joint_bayes.descriptors import DESCRIPTORS
from faceviz.engine.methods import METHODS
from faceviz.errors import InputError
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.controls import action, button, enable, label
from faceviz.gui.widgets.parts import Line, Number, allow, paragraph, row
from faceviz.workflows.study.settings import GROUPING, RANGES, Settings

# Title, step and tip.
_NUMBERS = {
    "patch_size": ("Patch size", 2, "A patch's side in pixels"),
    "overlap": ("Overlap", 0.05, "The share of a patch that its neighbour covers too"),
    "coefficients": ("Coefficients", 1, "DCT coefficients kept of each patch, coarsest first"),
    "components": ("Components", 4, "Gaussians in each pose's world model"),
    "relevance": ("Relevance", 2, "Higher keeps the client's model nearer to the world model"),
    "dimensions": ("Dimensions", 50, "The most that PCA keeps of each descriptor"),
    "impostors": ("Impostors per probe", 10, "The most galleries of other people that each probe meets"),
}
_OPTIONAL = {each.switch.setting: each.switch[1:] for each in METHODS.values() if each.switch}
_SWITCHES = _OPTIONAL | {
    "weighted_adaptation": (
        "Weighted adaptation",
        "Weight the gallery's patches by how likely they are in both poses (Lucey and Chen, section 6)",
    ),
    "t_norm": ("T-norm", "Standardise each score by the probe's scores against other people"),
}
_FREE_PARTS = ("patch_size", "overlap", "coefficients", "components", "relevance", "weighted_adaptation")
_NEED_PIXELS = (*_FREE_PARTS, *_OPTIONAL, "t_norm")


class SettingsForm(QWidget):
    """`problem` says what is wrong with the form's mix, if anything is."""

    problem_changed = Signal()

    def __init__(self, controller: StudyController) -> None:
        super().__init__()
        self._controller = controller
        self._shown: Settings | None = None
        self.problem = paragraph("", "problem")
        self.numbers = {
            key: Number(title, *RANGES[key], step, decimals=0 if isinstance(RANGES[key][0], int) else 2)
            for key, (title, step, _) in _NUMBERS.items()
        }
        self.switches = {key: QCheckBox(title) for key, (title, _) in _SWITCHES.items()}
        self.descriptors = {key: QCheckBox(descriptor.title) for key, descriptor in DESCRIPTORS.items()}
        self.reset = action(self, "Reset to the paper's recipe", self._reset, short="Paper's recipe")
        for number in self.numbers.values():
            number.valueChanged.connect(self._edit)
        for box in (*self.switches.values(), *self.descriptors.values()):
            box.clicked.connect(self._edit)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(row(Line("Settings", "title"), button(self.reset, "small")))
        layout.addWidget(paragraph("They apply to Train and to Evaluate."))
        layout.addWidget(self.problem)
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)
        self._add(grid, "Free parts", *_FREE_PARTS)
        self._add(grid, "Joint Bayesian", "descriptors", "dimensions")
        self._add(grid, "Also train", *_OPTIONAL)
        self._add(grid, "Scoring", "t_norm", "impostors")
        layout.addLayout(grid)
        layout.addStretch()
        controller.changed.connect(self._refresh)
        self._refresh()

    def _add(self, grid: QGridLayout, title: str, *keys: str) -> None:
        grid.setRowMinimumHeight(grid.rowCount(), 3)
        grid.addWidget(label(title, "title"), grid.rowCount(), 0, 1, 2)
        for key in keys:
            line = grid.rowCount()
            if key in self.numbers:
                grid.addWidget(label(_NUMBERS[key][0]), line, 0)
                grid.addWidget(self.numbers[key], line, 1)
            elif key in self.switches:
                grid.addWidget(self.switches[key], line, 0, 1, 2)
            else:
                for place, box in enumerate(self.descriptors.values()):
                    grid.addWidget(box, line + place // 2, place % 2)

    def _edit(self) -> None:
        settings = self._controller.study.settings
        values: dict[str, Any] = {key: type(RANGES[key][0])(box.value()) for key, box in self.numbers.items()}
        values |= {key: box.isChecked() for key, box in self.switches.items()}
        values["descriptors"] = tuple(key for key, box in self.descriptors.items() if box.isChecked())
        try:
            settings = replace(settings, **values)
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
            for key, box in self.descriptors.items():
                box.setChecked(key in settings.descriptors)
            self._show_problem("")
        busy = controller.why_busy
        no_pixels = "Embeddings have no pixels" if controller.faces and not controller.faces.has_photos else ""
        tips = {key: words[-1] for key, words in (_NUMBERS | _SWITCHES).items()}
        for key, control in (self.numbers | self.switches).items():
            allow(control, busy or (no_pixels if key in _NEED_PIXELS else ""), tips[key])
        for box in self.descriptors.values():
            allow(box, busy or no_pixels, "With no descriptor there is no Joint Bayesian")
        changed = settings != self._papers() or bool(self.problem.text())
        enable(self.reset, changed and not busy, busy or "These are the paper's settings")
