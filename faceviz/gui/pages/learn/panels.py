"""A demo's panels other than charts."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from faceviz.figures.patch_maps import DEFAULT_OPACITY, display_grey, ink, overlay
from faceviz.gui import style
from faceviz.gui.pages.learn.board import LINE_HEIGHT, TITLE_HEIGHT, Board
from faceviz.gui.widgets.canvas import (
    BADGE_HEIGHT,
    CENTRE,
    LEFT,
    RIGHT,
    columns,
    draw_blocky,
    fitted,
    rows,
    split_top,
    to_image,
)
from faceviz.gui.widgets.patch_map import LEGEND_HEIGHT, draw_legend, in_picture
from faceviz.gui.widgets.score_strip import draw_score_strip
from faceviz.learn.pictures import Bars, FaceMap, Strips, Table
from faceviz.workflows import wording

_TALLEST_BAR, _TALLEST_STRIP, _TALLEST_CELL = 46, 72, 26


def draw_face_map(board: Board, painter: QPainter, box: QRectF, face: FaceMap) -> None:
    room = board.under_title(box, face.title).adjusted(0, 0, 0, -board.px(LEGEND_HEIGHT) * face.legend)
    picture = fitted(room, *face.crop.shape[::-1])
    board.titled(painter, box.translated(0, picture.top() - room.top()), face.title)
    painter.drawImage(picture, to_image(display_grey(face.crop)))
    rgba, place = overlay(face.patch_map, face.grid, np.ones(face.grid.count, bool), DEFAULT_OPACITY)
    draw_blocky(painter, in_picture(picture, face.crop, *place), rgba)
    painter.drawImage(picture, to_image(ink(face.crop, DEFAULT_OPACITY)))
    if face.rendered:
        board.rendered_badge(painter, picture.bottomLeft() + QPointF(1, -1 - board.px(BADGE_HEIGHT)))
    if face.patch_map.note:
        board.banner(painter, picture.adjusted(0, 0, 0, -board.px(BADGE_HEIGHT + 2)), face.patch_map.note, 3)
    if face.legend:
        draw_legend(board, painter, picture, face.patch_map)


def draw_strips(board: Board, painter: QPainter, box: QRectF, strips: Strips) -> None:
    line = board.px(LINE_HEIGHT)
    room = _titled_block(board, painter, box, strips.title, len(strips.rows) * _TALLEST_STRIP + LINE_HEIGHT)
    body, key = split_top(room, room.height() - line)
    for row, (method, name, score) in zip(rows(body, len(strips.rows)), strips.rows, strict=True):
        words, strip = split_top(row.adjusted(0, 0, 0, -board.px(5)), line)
        verdict, is_sure = wording.VERDICT_LABELS[score.verdict], score.verdict in ("same", "different")
        beside = words.adjusted(0, 0, -board.width_of(verdict, bold=is_sure) - 4, 0)
        board.text(painter, beside, f"{name}  {wording.number(score.score, 2)}", board.colour(method), bold=True)
        board.text(painter, words, verdict, board.theme.verdict_colour(score.verdict), bold=is_sure, align=RIGHT)
        if score.reference:
            draw_score_strip(board, painter, strip, method, score.score, score.reference)
    for half, name in zip(columns(key, (1, 1), 2), ("impostor", "genuine"), strict=True):
        swatch = QRectF(half.left(), half.center().y() - board.px(4), board.px(8), board.px(8))
        painter.fillRect(swatch, style.tinted(board.colour(name), 0.6))
        board.text(painter, half.adjusted(board.px(11), 0, 0, 0), name, board.theme.muted)


def draw_bars(board: Board, painter: QPainter, box: QRectF, bars: Bars) -> None:
    room = _titled_block(board, painter, box, bars.title, len(bars.bars) * _TALLEST_BAR)
    for row, bar in zip(rows(room, len(bars.bars)), bars.bars, strict=True):
        words, rest = split_top(row, board.px(LINE_HEIGHT + 2))
        track = split_top(rest, min(board.px(16), 0.7 * rest.height()))[0]
        beside = words.adjusted(0, 0, -board.width_of(bar.text, style.BODY, True) - 4, 0)
        board.text(painter, beside, bar.label, size=style.BODY)
        board.text(painter, words, bar.text, size=style.BODY, bold=True, align=RIGHT)
        start, end = track.left() + track.width() * np.interp((0, bar.value), (bars.low, bars.high), (0, 1))
        painter.fillRect(track, QColor(board.theme.well))
        painter.fillRect(
            QRectF(start, track.top(), end - start, track.height()).normalized(), QColor(board.colour(bar.colour))
        )
        if bars.low < 0 < bars.high:
            painter.setPen(board.pen(board.theme.muted))
            painter.drawLine(QPointF(start, track.top() - 2), QPointF(start, track.bottom() + 2))


def draw_table(board: Board, painter: QPainter, box: QRectF, table: Table) -> None:
    cells = [[(cell, "text") if isinstance(cell, str) else cell for cell in row] for row in table.rows]
    room = _titled_block(
        board, painter, box, table.title, len(cells) * (LINE_HEIGHT + 4 if table.matrix else _TALLEST_CELL)
    )
    widths = [max(board.width_of(text, style.BODY, True) for text, _ in column) for column in zip(*cells, strict=True)]
    if table.matrix:
        # Wide enough for a minus sign, so that the brackets stand still.
        widths = [max(*widths, board.width_of("−0.00", style.BODY, True))] * len(widths)
    gap = board.px(8)
    spare = max(room.width() - sum(widths) - gap * len(widths) * (1.5 if table.matrix else 3), 0) / 2
    room.adjust(spare, 0, -spare, 0)
    inner = room.adjusted(gap / 2, 0, -gap / 2, 0) if table.matrix else room
    for number, (row, texts) in enumerate(zip(rows(inner, len(cells)), cells, strict=True)):
        is_heading = not table.matrix and number == 0
        for column, (place, (text, colour)) in enumerate(zip(columns(row, widths, gap), texts, strict=True)):
            align = CENTRE if table.matrix else RIGHT if column else LEFT
            shade = board.theme.muted if is_heading and colour == "text" else board.colour(colour)
            board.text(
                painter,
                place,
                text,
                shade,
                size=style.BODY,
                bold=not is_heading and (table.matrix or column > 0),
                align=align,
            )
        if not table.matrix and number < len(cells) - 1:
            painter.setPen(board.pen(board.theme.line, 1 if is_heading else 0.5))
            painter.drawLine(row.bottomLeft(), row.bottomRight())
    if table.matrix:
        painter.setPen(board.pen(board.theme.text, 1.3))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for x, foot in ((room.left() + 1, gap / 2), (room.right() - 1, -gap / 2)):
            corners = (x + foot, room.top()), (x, room.top()), (x, room.bottom() - 1), (x + foot, room.bottom() - 1)
            painter.drawPolyline(QPolygonF([QPointF(*corner) for corner in corners]))


def _titled_block(board: Board, painter: QPainter, box: QRectF, title: str, most: float) -> QRectF:
    """The title and at most that much room under it, in the middle of the box."""
    spare = max(box.height() - board.px(most + TITLE_HEIGHT * bool(title)), 0) / 2
    return board.titled(painter, box.adjusted(0, spare, 0, -spare), title)
