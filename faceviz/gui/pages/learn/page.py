"""The Learn page: words on the left; picture, formula and controls on the right."""

import contextlib
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFontMetrics, QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QVBoxLayout

from faceviz.errors import InputError
from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.page import GAP, MARGIN, Page, PageContext, is_index
from faceviz.gui.pages.learn.actions import LearnActions
from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.pages.learn.controls import ControlBar, ReplyRow, StepDots
from faceviz.gui.pages.learn.outline import Outline
from faceviz.gui.pages.learn.stage import Stage
from faceviz.gui.pages.learn.words import FormulaBand, Words
from faceviz.gui.pair.transfers import Writer, local_paths
from faceviz.gui.widgets.canvas import Canvas
from faceviz.gui.widgets.card import Card
from faceviz.gui.widgets.controls import button
from faceviz.learn.format.parsing import built_in_lesson
from faceviz.learn.library import is_built_in, numbered_title, read_lesson, unpack_lesson
from faceviz.storage.lesson_files import SUFFIX, built_in_files, joined

GUIDE = """
<p>Each step shows one idea. Move its sliders, or drag the knobs on its picture: the picture, the text and the formula
follow. Nothing here changes your own pair or study. The walk-through shows the pair that is open on Compare.</p>
<p>The lesson's name opens the list of lessons. The dots are its steps: a square one is an exercise, and turns green
once you have solved it. To use a teacher's lesson, drop its file on the window.</p>
<p><i>Outline</i> adds, reorders, captions and deletes steps. For a step with photos of your own, choose
<i>Add this view to a lesson</i> in the File menu of Compare or Joint Bayesian.
The File menu here exports slides, a worksheet and a key, or the step's picture as a figure.</p>
<table cellspacing="4">
<tr><td><b>Page Down, Page Up&nbsp;</b></td><td>The next and the previous step. In a presentation, Page Down first
plays the step, and then reveals its answer.</td></tr>
<tr><td><b>C</b></td><td>Open the step's pair on Compare. Page Down comes back.</td></tr>
<tr><td><b>F5, Esc</b></td><td>Start and end a presentation: full screen, in the projector theme.</td></tr>
<tr><td><b>A</b></td><td>Show or hide the answer.</td></tr>
<tr><td><b>P</b></td><td>Play or pause.</td></tr>
<tr><td><b>R</b></td><td>Reset the step.</td></tr>
<tr><td><b>G</b></td><td>The glossary. Pointing at a dotted term shows its line.</td></tr>
<tr><td><b>Tab, arrows</b></td><td>Pick a slider or a knob, and move it. Shift moves a knob further.</td></tr>
<tr><td><b>Double click</b></td><td>The picture fills the page, until Esc or the next step.</td></tr>
</table>
"""
# The page's size in a 1280x720 window. Like a slide, it grows and shrinks as a whole.
_WIDTH, _HEIGHT = 1280, 620
_SCALE, _PROJECTED_SCALE = 1.25, 1.55
_TEXT_SHARE = 0.315


class _Title(Canvas):
    def __init__(self, controller: LearnController) -> None:
        super().__init__("The step's title")
        self._controller = controller
        controller.step_changed.connect(self.update)

    def draw(self, painter: QPainter) -> None:
        self.text(painter, QRectF(self.rect()).adjusted(4, 0, 0, 0), self._controller.step.title, size=20, bold=True)


class LearnPage(Page):
    guide = GUIDE
    fills_presentation = True

    def __init__(self, context: PageContext) -> None:
        super().__init__(context)
        self.setMinimumSize(620, 300)
        controller = self.controller = LearnController(context.pair, self)
        self.commands = LearnActions(self, controller, context)
        self.words, self.reply = Words(controller), ReplyRow(controller, self.commands.reveal, self.commands.links)
        self.stage, self.formulas, self.dots = Stage(controller), FormulaBand(controller), StepDots(controller)
        self.controls = ControlBar(controller, 1)
        self.outline = Outline(self, controller, context)
        self.entries = self.commands.entries(self.reply.check, self.outline.commands)
        self._title, self._picker = _Title(controller), button(self.commands.menu, "lesson")
        self._look: Theme | None = None
        self._has_started = False

        self._text_card, self._stage_card = Card(self.words, self.reply), Card(self.stage, self.formulas)
        self._outline_card = Card(self.outline)
        self._to_compare, self._to_outline = (
            button(self.commands.compare, "flat"),
            button(self.outline.commands.toggle, "flat"),
        )
        self._reset = button(self.commands.reset, "flat")
        self._controls_card = Card(self.controls)
        steps = QHBoxLayout()
        steps.setSpacing(4)
        steps.addWidget(button(self.commands.back))
        steps.addWidget(self.dots, 1)
        steps.addWidget(button(self.commands.next))
        heading = QHBoxLayout()
        heading.addWidget(self._title, 1)
        for made in (self._to_compare, self._reset, self._to_outline):
            heading.addWidget(made)
        self._grid = grid = QGridLayout(self.body)
        right = QVBoxLayout()
        right.addWidget(self._stage_card, 1)
        right.addWidget(self._controls_card)
        grid.setContentsMargins(MARGIN, GAP, MARGIN, 0)
        grid.setSpacing(GAP)
        grid.addWidget(self._picker, 0, 0)
        grid.addLayout(heading, 0, 1)
        grid.addWidget(self._text_card, 1, 0)
        grid.addWidget(self._outline_card, 1, 0)
        grid.addLayout(steps, 2, 0)
        grid.addLayout(right, 1, 1, 2, 1)
        grid.setRowStretch(1, 1)
        grid.setColumnStretch(1, 1)
        controller.step_changed.connect(self._follow_step)
        controller.changed.connect(self.figure_changed)
        controller.changed.connect(lambda: self._to_compare.setVisible(self.commands.compare.isEnabled()))
        self.outline.commands.toggle.toggled.connect(self._place_text)
        context.pair.changed.connect(self._follow_pair)

    @property
    def credit(self) -> str:
        frame, of_pair = self.controller.frame, self.context.pair.pair.credit * self.controller.step.shows_open_pair
        return " ".join(dict.fromkeys([of_pair, frame.outcome.credit])).strip() if frame else ""

    @property
    def error(self) -> str:
        return self.controller.error

    def report(self, error: BaseException) -> None:
        self.controller.report(error)

    def figure_writer(self) -> Writer | None:
        frame, credit = self.controller.frame, self.credit
        if frame is None or self.controller.step.is_text_alone:
            return None

        def write(path: Path) -> None:
            from faceviz.learn.printing.drawing import save_picture

            save_picture(path, frame.outcome.picture, frame.values, credit)

        return write

    def view_state(self) -> dict[str, Any]:
        """The lesson and the step. A teacher's lesson goes in whole, so that the workspace needs no other file."""
        lesson = self.controller.lesson
        own = {} if is_built_in(lesson.name) else {"text": joined(lesson.text, lesson.files)}
        return {"lesson": Path(lesson.name).name, "step": self.controller.place, **own}

    def restore_view(self, state: dict[str, Any]) -> None:
        name, text, place = str(state.get("lesson")), state.get("text"), state.get("step", 0)
        lesson = built_in_lesson(name if is_built_in(name) else next(iter(built_in_files())))
        if isinstance(text, str):
            with contextlib.suppress(InputError):
                lesson = unpack_lesson(text, name)
        self.controller.go_to(lesson, place if is_index(place) and place < len(lesson.steps) else 0)

    def fit(self) -> None:
        growth = min(self.width() / _WIDTH, self.height() / _HEIGHT)
        scale = (_PROJECTED_SCALE if self.theme.hides_settings else _SCALE) * growth
        look = replace(self.theme, scale=max(round(scale * 20) / 20, 0.75))
        self._picker.setFixedWidth(round(_TEXT_SHARE * min(self.width(), 1.2 * _WIDTH * growth)))
        for part in (self.words, self.stage, self.formulas, self.dots, self._title):
            part.set_theme(look)
        if look != self._look:
            self._look = look
            self.setStyleSheet(style.style_sheet(look) + _style_sheet(look))
            for heading in (self._picker, self._title, self._to_compare, self._reset, self._to_outline):
                heading.setFixedHeight(round(27 * look.scale))
            self._lay_out_step()
        self._place_text()
        self._name_lesson()

    def open_file(self, path: Path) -> None:
        self.controller.open(partial(read_lesson, path))

    def showEvent(self, event: QShowEvent) -> None:
        self.context.pair_actions.to_lesson.setVisible(False)
        if not self._has_started:
            self.controller.go_to(self.controller.lesson, self.controller.place)
        self._follow_pair()

    def hideEvent(self, event: QHideEvent) -> None:
        self.controller.stop()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = local_paths(event.mimeData())
        if paths and self.controller.step.shows_open_pair and paths[0].suffix.lower() not in (SUFFIX, ".txt"):
            self.context.pair_actions.transfers.receive("probe", event.mimeData())
        elif paths:
            self.open_file(paths[0])

    def _follow_pair(self) -> None:
        if self.isVisible():
            self.controller.follow_pair()

    def _follow_step(self) -> None:
        self._has_started = True
        self.enlargement.restore()  # It would cover the new step's text.
        self._lay_out_step()
        self._place_text()
        self._name_lesson()
        if self.isVisible() and not self.outline.isVisible():
            # So that the arrows move something at once. A text field would swallow the one-letter shortcuts.
            next(iter(self.controls.sliders.values()), self.stage if self.stage.isVisible() else self).setFocus()

    def _lay_out_step(self) -> None:
        old, self.controls = self.controls, ControlBar(self.controller, self._look.scale if self._look else 1)
        old.retire()
        self._controls_card.column.replaceWidget(old, self.controls)
        self._controls_card.setVisible(bool(self.controls.shown))
        self.formulas.setFixedHeight(self.formulas.needed_height)
        self.formulas.setVisible(bool(self.controller.step.formulas))

    def _place_text(self) -> None:
        """Text that has no picture or formula beside it takes the whole page, like a slide.

        The outline takes the text's place, and text alone then takes the picture's.
        """
        step, may_edit = self.controller.step, not self.context.is_presenting()
        is_wide, is_editing = (
            step.is_text_alone and not step.formulas,
            may_edit and self.outline.commands.toggle.isChecked(),
        )
        self._to_outline.setVisible(may_edit)
        self.outline.commands.toggle.setChecked(is_editing)
        self._outline_card.setVisible(is_editing)
        self._outline_card.setMaximumWidth(self._picker.maximumWidth())
        self._text_card.setVisible(is_wide or not is_editing)
        self._stage_card.setVisible(not is_wide)
        self.stage.setVisible(not step.is_text_alone)
        self._reset.setVisible(bool(step.controls or step.ask or step.exercise))
        self._grid.addWidget(self._text_card, 1, int(is_editing), 1, 1 + (is_wide and not is_editing))
        self._text_card.setMaximumWidth(self.maximumWidth() if is_wide else self._picker.maximumWidth())
        side, top = (round(0.09 * self.width()), round(0.03 * self.height())) if is_wide else (0, 0)
        self._text_card.column.setContentsMargins(side, top, side, top)

    def _name_lesson(self) -> None:
        title = numbered_title(self.controller.lesson)
        scale = self._look.scale if self._look else 1
        metrics = QFontMetrics(style.font(style.BODY * scale, bold=True))
        shown = metrics.elidedText(title, Qt.TextElideMode.ElideRight, round(self._picker.maximumWidth() - 24 * scale))
        self._picker.setText(f"{shown.replace('&', '&&')} ▾")


def _style_sheet(look: Theme) -> str:
    knob, groove = 2 * round(7.5 * look.scale), 2 * round(2 * look.scale)
    return f"""
    #reading {{ color: {look.accent}; font-weight: 600; }}
    QToolButton[look="lesson"] {{ color: {look.muted}; background: transparent; font-weight: 600; }}
    QToolButton[look="lesson"]:hover {{ background: {look.line}; }}
    QLineEdit {{ background: {look.card}; border: 1px solid {look.line}; border-radius: 5px; padding: 3px; }}
    QLineEdit:focus {{ border-color: {look.accent}; }}
    QListWidget {{ background: transparent; border: none; outline: none; }}
    QListWidget::item {{ padding: 2px 4px; border-radius: 4px; }}
    QListWidget::item:selected {{ background: {look.well}; color: {look.accent}; }}
    QSlider {{ min-height: {knob + 6}px; }}
    QSlider::groove:horizontal {{ height: {groove}px; border-radius: {groove // 2}px; }}
    QSlider::handle:horizontal {{ width: {knob}px; margin: {(groove - knob) // 2}px 0; border-radius: {knob // 2}px; }}
    QSlider::handle:horizontal:focus {{
        width: {knob - 4}px; background: {look.accent}; border: 2px solid {look.text};
    }}
    """
