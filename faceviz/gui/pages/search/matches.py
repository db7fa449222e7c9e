"""The best matches as faces, a page at a time. Their names come at once, and their pictures as they are drawn."""

from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QGridLayout, QWidget

from faceviz.figures.charts.chart import Chart
from faceviz.figures.pair.search_views import match_chart
from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.charts.view import ChartView
from faceviz.gui.search_controller import SearchController
from faceviz.gui.widgets.canvas import ARROWS, RIGHT, Canvas, split_top
from faceviz.gui.widgets.controls import show_tip
from faceviz.gui.widgets.notice_board import describe
from faceviz.gui.widgets.parts import show_tip_at
from faceviz.workflows.search.ranking import Match, Ranking, chance_sentence
from faceviz.workflows.wording import file_name, number, printable, verdict_label, verdict_word

ACROSS, PER_PAGE = 3, 6

_CHANNEL, _PADDING = "match pictures", 7


class Tile(Canvas):
    chosen = Signal()
    opened = Signal()

    def __init__(self) -> None:
        super().__init__("Match")
        self.match: Match | None = None
        self._rank, self.is_current, self._names_face = 0, False, False
        self.picture = ChartView("The match, and its map")
        self.picture.setParent(self)
        self.picture.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self.hide()

    def show_match(self, match: Match | None, rank: int, names_face: bool) -> None:
        self.match, self._rank, self._names_face = match, rank, names_face
        self.picture.show_chart(None)
        self.setVisible(match is not None)
        self.setAccessibleDescription(" ".join(self._words(match)) if match else "")
        self.update()

    def draw(self, painter: QPainter) -> None:
        if self.match is None:
            return
        if self.is_current:
            painter.setPen(self.pen(self.theme.accent, 2 if self.hasFocus() else 1))
            painter.drawRoundedRect(self.rect().toRectF().adjusted(1, 1, -1, -1), 6, 6)
        title, score, verdict = self._words(self.match)
        caption = self.rect().toRectF().adjusted(_PADDING, self.picture.geometry().bottom() + 3, -_PADDING, -_PADDING)
        first, second = split_top(caption, caption.height() / 2)
        self.text(painter, first, title, size=style.TITLE, bold=True)
        self.text(painter, second, verdict, self.theme.verdict_colour(self.match.verdict), size=style.BODY, bold=True)
        if self.width_of(verdict, style.BODY, True) + self.width_of(score, style.BODY) < second.width():
            self.text(painter, second, score, self.theme.muted, size=style.BODY, align=RIGHT)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._fit()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        elif event.type() == QEvent.Type.Enter:
            self.chosen.emit()
        elif isinstance(event, QHelpEvent) and self.match:
            show_tip(self, event, _tip(self.match))
            return True
        return super().event(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.chosen.emit()
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.opened.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The pair is opening after the first click."""

    def _words(self, match: Match) -> tuple[str, str, str]:
        score = number(match.pair.score) if match.adjusted is None else f"adjusted {number(match.adjusted, 1)}"
        face = f", face {match.face + 1}" * self._names_face
        verdict = verdict_label(match.pair) if match.pair.is_withheld else verdict_word(match.verdict)
        return f"{self._rank}  {printable(match.person)}{face}", score, verdict

    def _fit(self) -> None:
        caption = round(2.7 * self.theme.text_size(style.TITLE))
        self.picture.setGeometry(self.rect().adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING - caption))


class Matches(QWidget):
    """`current` is the place on this page of the match that is picked out, and `first` the rank before the page."""

    changed = Signal()

    def __init__(self, controller: SearchController) -> None:
        super().__init__()
        self._controller = controller
        self._ranking: Ranking | None = None
        self.matches: list[Match] = []
        self.first = self.current = 0
        self.tiles = [Tile() for _ in range(PER_PAGE)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for place, tile in enumerate(self.tiles):
            grid.addWidget(tile, *divmod(place, ACROSS))
            tile.chosen.connect(partial(self.choose, place))
            tile.opened.connect(partial(self.open, place))

    @property
    def has_more(self) -> bool:
        return self._ranking is not None and self.first + PER_PAGE < len(self._ranking.best_photos)

    def follow(self) -> None:
        if self._controller.ranking is not self._ranking:
            self._ranking, self.first = self._controller.ranking, 0
            self.turn_page(0)

    def turn_page(self, by: int) -> None:
        self.first, self.current = self.first + by * PER_PAGE, 0
        self.matches = self._ranking.matches(PER_PAGE, self.first) if self._ranking else []
        is_group = self._ranking is not None and len(self._ranking.probes) > 1
        for place, tile in enumerate(self.tiles):
            tile.show_match(next(iter(self.matches[place:]), None), self.first + place + 1, is_group)
        self._controller.jobs.cancel(_CHANNEL)
        self._draw_from(0)
        self.choose(0)

    def choose(self, current: int) -> None:
        # A tile that is being hidden hands the focus to the next, which may have lost its match too.
        self.current = current if current < len(self.matches) else 0
        for place, tile in enumerate(self.tiles):
            tile.is_current = place == self.current
            tile.update()
        self.changed.emit()

    def open(self, place: int) -> None:
        if (ranking := self._ranking) and place < len(self.matches):
            match = self.matches[place]
            load, face = partial(ranking.gallery.subject, match.photo), ranking.probes[match.face].face
            self._controller.pair.open_match(load, face, ranking.method)

    def explain(self) -> None:
        show_tip_at(self.tiles[self.current], _tip(self.matches[self.current]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            right, down = ARROWS[event.key()]
            if 0 <= (place := self.current + right + ACROSS * down) < len(self.matches):
                self.tiles[place].setFocus()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.open(self.current)
        else:
            super().keyPressEvent(event)

    def _draw_from(self, place: int) -> None:
        search, ranking = self._controller.search, self._ranking
        if search is None or ranking is None or place >= len(self.matches):
            return

        def take(chart: Chart | None, why_not: str = "") -> None:
            self.tiles[place].picture.show_chart(chart, why_not)
            self._draw_from(place + 1)

        draw = partial(match_chart, search, self.matches[place], ranking.method)
        self._controller.jobs.submit(_CHANNEL, lambda _: draw(), take, lambda error: take(None, describe(error)))


def _tip(match: Match) -> str:
    lines = [printable(f"{match.person}: {file_name(match.path)}")]
    if match.adjusted is not None:
        lines.append(
            f"It scores {number(match.pair.score)}, and {number(match.adjusted)} without what strangers share."
        )
    if match.strangers is not None:
        lines += f"As a pair alone: {verdict_label(match.pair)}.", *match.withheld, chance_sentence(match.strangers)
    return "\n".join([*dict.fromkeys(lines), "Click to see why."])
