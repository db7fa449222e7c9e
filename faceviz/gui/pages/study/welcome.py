"""What the Data step shows before anything is open."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF
from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from faceviz.gui import style
from faceviz.gui.page import GAP
from faceviz.gui.pages.study.sources import Sources
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.canvas import Canvas, columns, fitted, rows
from faceviz.gui.widgets.card import Card
from faceviz.gui.widgets.controls import button, label
from faceviz.gui.widgets.parts import paragraph, row
from faceviz.storage.downloads.catalogue import DOWNLOADS
from faceviz.workflows.example_set import EXAMPLE_PEOPLE

_LONDON = "The Face Research Lab London Set is installed: real people at five poses, from profile to profile."
_RENDERED = f"{EXAMPLE_PEOPLE} rendered people at Lucey and Chen's nine poses, made on the spot. Nothing is downloaded."


class Welcome(QWidget):
    def __init__(self, controller: StudyController, sources: Sources) -> None:
        super().__init__()
        self._example_words = paragraph("", "note")
        self.london, self.rendered = button(sources.london, "main"), button(sources.rendered, "main")
        example = Card(
            label("Start with an example", "large"), self._example_words, row(self.london, self.rendered, None)
        )
        offers = (
            _offer(
                _Emblem(_faces),
                "Your photos",
                "A folder per person, or a table with path and person. FERET, Multi-PIE, FEI, LFW, Pointing'04 and "
                "London are recognised by their file names.",
                row(button(sources.folder, "offer"), button(sources.manifest, "offer"), None),
            ),
            _offer(
                _Emblem(_vectors),
                "Your embeddings",
                "One vector per photo, as .npy, .npz, .mat or .csv, with labels that say whose each is. "
                "Joint Bayesian learns from them directly.",
                row(button(sources.embeddings, "offer"), button(sources.labelled, "offer"), None),
            ),
            _offer(
                _Emblem(_scores),
                "Another system's scores",
                "A table with label and score, bob's or Kaldi's files, or two lists. Drop several to compare them.",
                sources.distances_box(),
                row(button(sources.scores, "offer"), button(sources.lists, "offer"), None),
            ),
        )
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(GAP)
        layout.addWidget(example, 0, 0, 1, len(offers))
        for column, offer in enumerate(offers):
            layout.addWidget(offer, 1, column)
            layout.setColumnStretch(column, 1)
        layout.setRowStretch(1, 1)
        for frame in (example, *offers):
            frame.column.setContentsMargins(8, 6, 8, 8)
        controller.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        installed = DOWNLOADS["london"].is_installed
        self._example_words.setText(_LONDON if installed else _RENDERED)
        self.london.setVisible(installed)
        self.rendered.setVisible(not installed)


class _Emblem(Canvas):
    """A sketch of one kind of source. It shows no data."""

    def __init__(self, sketch: Callable[[Canvas, QPainter, QRectF], None]) -> None:
        super().__init__("Illustration")
        self._sketch = sketch

    def draw(self, painter: QPainter) -> None:
        box = QRectF(self.rect()).adjusted(0, 2, 0, -6)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self.theme.well))
        painter.drawRoundedRect(box, 6, 6)
        margin = 0.14 * min(box.width(), box.height())
        self._sketch(self, painter, fitted(box.adjusted(margin, margin, -margin, -margin), 5, 3))


def _offer(emblem: _Emblem, title: str, words: str, *controls: QWidget) -> Card:
    foot = QWidget()
    below = QVBoxLayout(foot)
    below.setContentsMargins(0, 0, 0, 0)
    below.addWidget(paragraph(words, "note"))
    below.addStretch()
    for control in controls:
        below.addWidget(control)
    frame = Card(label(title, "large"), emblem, foot)
    # By shares, so that the three sketches line up whatever the length of their words.
    frame.column.setStretchFactor(emblem, 5)
    frame.column.setStretchFactor(foot, 2)
    return frame


def _faces(canvas: Canvas, painter: QPainter, box: QRectF) -> None:
    for person, line in enumerate(rows(box, 3)):
        for turn, cell in zip(np.linspace(-1, 1, 5), columns(line, [1] * 5, 0), strict=True):
            unit, centre = cell.height(), cell.center()
            painter.setBrush(style.tinted(canvas.theme.genuine, 0.75 - 0.2 * person))
            painter.drawEllipse(centre, 0.34 * unit, 0.42 * unit)
            painter.setBrush(QColor(canvas.theme.card))
            spread = 1 - 0.45 * abs(turn)
            for x, y, out in (
                (-0.13, -0.09, 0.16),
                (0.13, -0.09, 0.16),
                (0, 0.06, 0.25),
                (-0.09, 0.2, 0.15),
                (0.09, 0.2, 0.15),
            ):
                painter.drawEllipse(centre + QPointF(x * spread + out * turn, y) * unit, 0.035 * unit, 0.035 * unit)


def _vectors(canvas: Canvas, painter: QPainter, box: QRectF) -> None:
    for line, strengths in zip(rows(box, 7), np.random.default_rng(0).uniform(0.08, 0.9, (7, 12)), strict=True):
        for cell, strength in zip(columns(line.adjusted(0, 2, 0, -2), [1] * 12, 2), strengths, strict=True):
            painter.setBrush(style.tinted(canvas.theme.genuine, strength))
            painter.drawRoundedRect(cell, 2, 2)


def _scores(canvas: Canvas, painter: QPainter, box: QRectF) -> None:
    along = np.linspace(0, 1, 80)
    for colour, middle, height in ((canvas.theme.impostor, 0.35, 0.95), (canvas.theme.genuine, 0.66, 0.8)):
        ys = box.bottom() - box.height() * height * np.exp(-(((along - middle) / 0.16) ** 2))
        points = [QPointF(box.left() + box.width() * x, y) for x, y in zip(along, ys, strict=True)]
        painter.setBrush(style.tinted(colour, 0.6))
        painter.drawPolygon(QPolygonF([box.bottomLeft(), *points, box.bottomRight()]))
    painter.setPen(canvas.pen(canvas.theme.muted, dashed=True))
    threshold = box.left() + 0.512 * box.width()
    painter.drawLine(QPointF(threshold, box.top()), QPointF(threshold, box.bottom()))
