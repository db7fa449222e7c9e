"""The Train step: the settings, the course of training, and the library of models."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget, QScrollArea, QSizePolicy, QWidget

from faceviz.errors import InputError
from faceviz.figures.theme import Theme
from faceviz.gui.page import GAP, PageContext
from faceviz.gui.pages.study.settings_form import SettingsForm
from faceviz.gui.pages.study.training_plots import FAMILIES, Convergence, PatchPreview
from faceviz.gui.widgets.card import Card
from faceviz.gui.widgets.controls import action, button, enable, label
from faceviz.gui.widgets.parts import OneLineLabel, paragraph, row
from faceviz.gui.widgets.question import Role, ask
from faceviz.storage.models.files import is_for_embeddings
from faceviz.storage.models.library import library_models, library_path

_LOOK_EVERY_MS = 1000


class TrainStep(QWidget):
    def __init__(self, context: PageContext) -> None:
        super().__init__()
        self._context, self._controller = context, context.study
        self.form, self.preview = SettingsForm(context.study), PatchPreview(context.study)
        self.convergence = {family: Convergence(context.study, family) for family in FAMILIES}
        self.name = QLineEdit("my model")
        self.name.setAccessibleName("Model name")
        self.name_problem = paragraph("", "problem")
        self.train = action(self, "Train a model", self._train, "Ctrl+T", short="Train")
        self.models = QListWidget()
        self.models.setObjectName("sheet")
        self.models.setAccessibleName("Your models")
        self.models.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.use = action(self, "Use the model on the other pages", self._use, short="Use on the other pages")
        self._in_use = paragraph()

        scroll = QScrollArea(widgetResizable=True)
        scroll.setObjectName("sheet")
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        scroll.setWidget(self.form)
        self.form.setAutoFillBackground(False)
        naming = row(label("Model name"), self.name, button(self.train, "main"))
        learning = Card(naming, self.name_problem)
        for plot in self.convergence.values():
            learning.column.addWidget(plot.heading)
            learning.column.addWidget(plot, 1)
        use = button(self.use, "offer")
        use.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(GAP)
        self._preview_card = Card(self.preview.heading, self.preview)
        layout.addWidget(Card(scroll), 27)
        layout.addWidget(self._preview_card, 19)
        layout.addWidget(learning, 36)
        layout.addWidget(Card(OneLineLabel("Your models", "title"), self._in_use, self.models, use), 18)

        self.name.textChanged.connect(self._refresh)
        self.name.returnPressed.connect(self.train.trigger)
        self.models.currentRowChanged.connect(self._refresh)
        self.models.itemActivated.connect(self.use.trigger)
        self.form.problem_changed.connect(self._refresh)
        context.study.changed.connect(self._refresh)
        context.study.trained.connect(self._announce)
        context.pair.pair_replaced.connect(self._refresh)
        self.list_models()
        # A command or a notebook may save a model while this shows. The folder may not exist yet, so it is not watched.
        self._looker = QTimer(self, interval=_LOOK_EVERY_MS)
        self._looker.timeout.connect(self._look_for_models)
        self._looker.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._look_for_models()

    def list_models(self, chosen: str | None = None) -> None:
        names, chosen = list(library_models()), chosen or self._chosen
        self.models.clear()
        self.models.addItems(names)
        self.models.setCurrentRow(names.index(chosen) if chosen in names else 0)
        self._refresh()

    def set_theme(self, theme: Theme) -> None:
        # With large text, the settings need its room.
        self._preview_card.setVisible(not theme.hides_settings)

    @property
    def _chosen(self) -> str | None:
        item = self.models.currentItem()
        return item.text() if item else None

    def _look_for_models(self) -> None:
        listed = [self.models.item(row).text() for row in range(self.models.count())]
        if self.isVisible() and list(library_models()) != listed:
            self.list_models()

    def _name_fault(self) -> str:
        name = self.name.text().strip()
        try:
            library_path(name)
        except InputError as error:
            return str(error) if name else "Give the model a name."
        return ""

    def _refresh(self) -> None:
        controller, fault, in_use = self._controller, self._name_fault(), self._context.pair.pair.model
        self.name_problem.setText(fault)
        self.name_problem.setVisible(bool(fault))
        why_not = (
            controller.why_busy
            or ("A correction is being applied" if controller.task else "")
            or ("" if controller.faces else "Open a data set first")
            or self.form.problem.text()
            or ("Correct the model's name" if fault else "")
        )
        enable(self.train, not why_not, why_not)
        chosen = self._chosen
        enable(self.use, chosen not in (None, in_use), "It is in use" if chosen else "Train a model first")
        if chosen is None:
            self._in_use.setText("None yet. A model that you train is kept here, and every page can use it.")
        elif self.models.findItems(in_use or "", Qt.MatchFlag.MatchExactly):
            self._in_use.setText(f"The other pages use “{in_use}”.")
        else:
            self._in_use.setText("The other pages use none of these.")

    def _train(self) -> None:
        for number in self.form.numbers.values():
            number.interpretText()  # One that was only just typed still has the focus.
        if not self.train.isEnabled():
            return
        name = self.name.text().strip()
        if library_path(name).exists():
            answers = {"Cancel": Role.RejectRole, "Replace": Role.DestructiveRole}
            detail = "It stays as it is until training has finished."
            if ask(self, f"A model named “{name}” exists. Replace it?", detail, answers) != "Replace":
                return
        self._controller.train(name)

    def _announce(self, name: str) -> None:
        self.list_models(name)
        if self._context.pair.pair.model == name:
            self._context.pair.choose_model(name)  # Its scores are still those of the model that was replaced.
        self._context.announce(f"Trained “{name}”. It is in your library.")

    def _use(self) -> None:
        """A model of embeddings cannot score photos, so it opens on a pair of the embeddings that are open."""
        from faceviz.workflows.study.analyse.trial import embedding_trial, first_genuine_pair

        name, faces, pair = self._chosen or "", self._controller.faces, self._context.pair
        if not is_for_embeddings(name):
            pair.choose_model(name)
        elif faces and faces.usable and not faces.has_photos:
            outcome = f"A pair from the open set, scored by “{name}”, which may have been trained on it."
            pair.open_trial(lambda: embedding_trial(faces, *first_genuine_pair(faces), name), outcome)
        else:
            self._controller.report(
                InputError(f"{name}: is a model for embeddings. Open a file of embeddings to use it.")
            )
