"""The Evaluate button, and the choices that shape an evaluation."""

from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QWidget

from faceviz.gui.pages.study.settings_form import SettingsForm
from faceviz.gui.pages.study.sources import Sources
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.controls import action, button, enable, label
from faceviz.gui.widgets.parts import Choice, Number, allow, row
from faceviz.storage.models.library import BUILT_IN, library_models
from faceviz.workflows.study.settings import ORACLES, PROTOCOLS, SEED, Settings
from faceviz.workflows.wording import file_name

_DEFAULTS = Settings()
_SHORT_ORACLES = {"auto": "spare photos", "second": "second photo", "leaky": "leaky"}


class EvaluateBar(QWidget):
    def __init__(self, controller: StudyController, form: SettingsForm, sources: Sources) -> None:
        super().__init__()
        self._controller, self._form = controller, form
        self._hides_settings = self._details = False
        self.protocol = Choice(self, "Protocol", lambda key: self._set(protocol=key))
        self.oracle = Choice(self, "IGM's oracle", lambda key: self._set(oracle=key))
        self.model = Choice(self, "Model", lambda key: controller.set_model(key or None))
        self.model.menu.setTitle("Model to evaluate")
        self.model.menu.aboutToShow.connect(self.refresh)  # A command may have added to the library.
        self.seed = Number("Seed", SEED.least, SEED.most)
        self.seed.setMaximumWidth(96)
        self.seed.valueChanged.connect(lambda seed: self._set(seed=int(seed)))
        self.evaluate = action(self, "Evaluate", self._evaluate, "Ctrl+R")
        self._for_sets = row(self.protocol.button, self.oracle.button, self.model.button)
        self._for_scores = sources.score_controls()
        self._seed_row = row(label("Seed"), self.seed)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(10)
        layout.addStretch()
        for widget in (self._for_sets, self._for_scores, self._seed_row, button(self.evaluate, "main")):
            layout.addWidget(widget)
        controller.changed.connect(self.refresh)
        form.problem_changed.connect(self.refresh)
        self.refresh()

    def show_settings(self, hidden: bool, details: bool) -> None:
        """Outside Details, the seed and the oracle show only when they are not the defaults."""
        self._hides_settings, self._details = hidden, details
        self.refresh()

    def refresh(self) -> None:
        controller, study, settings = self._controller, self._controller.study, self._controller.study.settings
        models = {"": "Train one in each fold", **{name: f"Built in: {name}" for name in BUILT_IN}}
        models |= {name: name for name in (*library_models(), study.model) if name and name not in models}
        protocols = {key: entry.title for key, entry in PROTOCOLS.items()}
        self.protocol.show_choice(protocols, settings.protocol, PROTOCOLS[settings.protocol].short_title)
        self.oracle.show_choice(ORACLES, settings.oracle, _SHORT_ORACLES[settings.oracle])
        self.model.show_choice(models, study.model or "", file_name(study.model or "per fold"))
        self.seed.show_value(settings.seed)
        locked = controller.why_busy or ("" if study.source else "Open a data set or a score file first")
        no_set = locked or ("A score file is already scored" if study.is_scores else "")
        no_photos = no_set or ("" if controller.faces and controller.faces.has_photos else "IGM needs photos")
        self.protocol.enable(no_set, "How people are split between training and testing")
        no_oracle = no_photos or ("This protocol has no IGM" if study.protocol.only else "")
        self.oracle.enable(no_oracle, "Where IGM's second photo of the client, at the probe's pose, comes from")
        self.model.enable(no_set, "Train on other people in each fold, or evaluate a finished model as it is")
        allow(self.seed, locked, "The same seed gives the same split and the same intervals")
        why_not = locked or ("A correction is being applied" if controller.task else self._form.problem.text())
        enable(self.evaluate, not why_not, why_not)
        self._for_sets.setVisible(bool(controller.faces) and not self._hides_settings)
        self._for_scores.setVisible(study.is_scores)
        self.oracle.button.setVisible(self._details or settings.oracle != _DEFAULTS.oracle)
        shows_seed = self._details or settings.seed != _DEFAULTS.seed
        self._seed_row.setVisible(bool(study.source) and shows_seed and not self._hides_settings)

    def _set(self, **changes: Any) -> None:
        self._controller.set_settings(self._controller.study.settings.changed(**changes))

    def _evaluate(self) -> None:
        # A click on the button takes no focus, so a number that was only just typed has not been read yet.
        for number in (self.seed, *self._form.numbers.values()):
            number.interpretText()
        if self.evaluate.isEnabled():
            self._controller.evaluate()
