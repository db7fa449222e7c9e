"""The Train step: the settings, the course of training, and the library of models."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget, QScrollArea, QSizePolicy, QWidget

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.crops import standardise
from faceviz.engine.methods.free_parts.method import recipe_of
from faceviz.engine.methods.free_parts.patches import PatchGrid, dct_basis
from faceviz.errors import InputError
from faceviz.figures.charts.chart import Axis, Chart, Dots, Image, Layer, Line, Note, picture_chart, rectangle
from faceviz.figures.pair.patch_maps import display_grey, grey_levels
from faceviz.figures.theme import Theme
from faceviz.gui.charts.legend import legend_rows
from faceviz.gui.charts.view import ChartView
from faceviz.gui.page import GAP, PageContext
from faceviz.gui.pages.study.settings_form import SettingsForm
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.card import Card
from faceviz.gui.widgets.controls import action, button, enable, label
from faceviz.gui.widgets.dialogs import Role, ask
from faceviz.gui.widgets.heading import Heading
from faceviz.gui.widgets.parts import OneLineLabel, paragraph, row
from faceviz.storage.models.files import is_for_embeddings
from faceviz.storage.models.library import library_models, library_path

# By the start of a curve's name.
FAMILIES = {"World": ("World models", "per patch"), "Joint Bayesian": ("Joint Bayesian", "per photo")}
_TITLE = "What the patches see"
_EYE = 27, 35
_MARK = "#FFD23F"
_GAP, _CAPTION = 4, 12  # In the crop's pixels.
_LOOK_EVERY_MS = 1000


class Convergence(ChartView):
    def __init__(self, controller: StudyController, family: str) -> None:
        title, unit = FAMILIES[family]
        super().__init__(f"Convergence of {title}")
        self._controller, self._family = controller, family
        self.heading = Heading(title, f"Log-likelihood gained {unit}, by iteration")
        self.setToolTip("A level curve has converged. Double-click for a larger plot, with its key")
        controller.curves_changed.connect(self._refresh)
        controller.changed.connect(self._refresh)
        self._refresh()

    def gains(self) -> dict[str, list[float]]:
        """Each curve starts from 0, so that all share an axis."""
        return {
            name.removeprefix(self._family).strip(" ,:") or name: [value - values[0] for value in values]
            for name, values in self._controller.curves.items()
            if name.startswith(self._family) and len(values)
        }

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        curves = self.gains()
        self.show_chart(self._chart(curves) if curves else None, self._why_empty())

    def _chart(self, curves: dict[str, list[float]]) -> Chart:
        colours = [self._colour(place) for place in range(len(curves))]
        lines = [
            Line(np.arange(len(gains)), gains, colour, name)
            for colour, (name, gains) in zip(colours, curves.items(), strict=True)
        ]
        if len(legend_rows(self, lines, self.width())) * self.line_height > 0.45 * self.height():
            lines = [replace(line, label="") for line in lines]  # The key would leave no room for the plot.
        ends = Dots([(len(gains) - 1, gains[-1]) for gains in curves.values()], colours, radius=3)
        low, high = min(map(min, curves.values())), max(1e-3, *map(max, curves.values()))
        steps = max(2, *map(len, curves.values())) - 1
        across = Axis(0, 1.02 * steps, word=lambda step: f"{step:g}" if step == round(step) else "")
        return Chart("", across, Axis(low, low + 1.08 * (high - low), grid=True), (*lines, ends))

    def _why_empty(self) -> str:
        controller = self._controller
        has_photos = controller.faces is None or controller.faces.has_photos
        if self._family == "World" and not has_photos:
            return "Embeddings have no patches."
        if self._family != "World" and has_photos and not controller.study.settings.descriptors:
            return "Choose a descriptor to train Joint Bayesian."
        return "Waiting for its turn…" if controller.task == "train" else "Train a model to watch it learn."

    def _colour(self, place: int) -> str:
        """The hues run from blue through purple to orange, however many curves are yet to come."""
        lightness = 0.68 if QColor(self.theme.card).lightnessF() < 0.5 else 0.46
        return QColor.fromHslF((0.58 + 0.125 * place) % 1, 0.65, lightness).name()


class PatchPreview(ChartView):
    def __init__(self, controller: StudyController) -> None:
        super().__init__("The patch grid on a face")
        self._controller = controller
        self.heading = Heading()
        controller.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        faces, recipe = self._controller.faces, recipe_of(self._controller.study.settings).patches
        item = min(faces.usable, key=lambda item: abs(item.pose), default=None) if faces else None
        if item is None or item.crop is None:
            self.heading.show_words(_TITLE, "")
            self.show_chart(None, "There is no photo to cut.")
            return
        grid = PatchGrid.over(item.crop, recipe)
        self.heading.show_words(_TITLE, f"{grid.count:,} patches, {recipe.stride} px apart")
        self.show_chart(_preview(item.crop, grid, recipe.coefficients))


def _preview(crop: Floats, grid: PatchGrid, coefficients: int) -> Chart:
    """The face stands over one of its patches, as it is and as its coefficients rebuild it."""
    height, width = crop.shape
    corners = np.array([grid.corner(index) for index in range(grid.count)])
    centres = corners + grid.size / 2
    chosen = int(np.abs(centres - _EYE).sum(axis=1).argmin())
    layers: list[Layer] = [
        Image(display_grey(crop), (0, 0, width, height)),
        Dots(centres, _MARK, radius=min(1.6, grid.stride / 3), opacity=0.8),
        Line(*rectangle(*grid.corner(chosen + 1), grid.size, grid.size), "#FFFFFF", width=1, dashed=True),
        Line(*rectangle(*grid.corner(chosen), grid.size, grid.size), _MARK),
    ]
    patch, basis = grid.pixels(standardise(crop), chosen), dct_basis(grid.size, coefficients)
    kept = (basis.T @ (basis @ patch.ravel())).reshape(patch.shape)
    side, top = (width - _GAP) / 2, height + _GAP
    for left, pixels, words in ((0, patch, "one patch"), (side + _GAP, kept, f"{coefficients} of {patch.size} kept")):
        layers.append(Image(grey_levels(pixels), (left, top, left + side, top + side), smooth=False))
        layers.append(Note((left + side / 2, top + side), words, "muted", "below", bold=False))
    return picture_chart(width, top + side + _CAPTION, *layers)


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
