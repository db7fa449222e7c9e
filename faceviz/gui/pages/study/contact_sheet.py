"""The crops that the methods see. Only those on the screen are drawn, so the size of the set does not matter."""

import html
from collections.abc import Sequence

from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from faceviz.engine.faces.crops import CropRecipe
from faceviz.figures.pair.patch_maps import display_grey
from faceviz.figures.theme import LIGHT, Theme
from faceviz.gui import style
from faceviz.gui.pages.study.people_table import Index, cell_of, pose_words
from faceviz.gui.widgets.canvas import CENTRE, LEFT, RIGHT, to_image
from faceviz.workflows.study.results import Item

_ROOT = QModelIndex()
_LEAST_WIDTH, _CAPTION, _GAP = 74, 16, 3


def mark_of(item: Item) -> str:
    """Why a photo needs a look, in a word or two."""
    if item.correction and item.correction.left_out:
        return "left out"
    flaws = item.quality.flaws
    marks = {
        "not used": item.fault,
        "bad points": "misplaced" in flaws,
        "corrected": item.correction,
        **dict.fromkeys(flaws, True),
        "turned": item.face and item.face.turn,
    }
    return next((mark for mark, applies in marks.items() if applies), "")


class Crops(QAbstractListModel):
    items: Sequence[Item] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        item = self.items[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return f"<p>{html.escape(item.entry.name)}<br>{html.escape(item.fault)}</p>"
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{item.entry.person} {pose_words(cell_of(item)[1])} {mark_of(item)}".strip()
        return None


class ContactSheet(QListView):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("sheet")
        self.setAccessibleName("Contact sheet")
        self.theme = LIGHT
        self.crops = Crops(self)
        self._is_filling = False
        self.setModel(self.crops)
        self.setItemDelegate(_Tile(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().currentChanged.connect(self._tell)

    def show_items(self, items: Sequence[Item], current: str | None) -> None:
        """`current` is the name of the photo that is in the editor."""
        self._is_filling = True
        if len(items) == len(self.crops.items):
            self.crops.items = items
            self.viewport().update()
        else:
            self.crops.beginResetModel()
            self.crops.items = items
            self.crops.endResetModel()
        place = next((place for place, item in enumerate(items) if item.entry.name == current), None)
        index = _ROOT if place is None else self.crops.index(place)
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_filling = False

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        room, crop = max(self.viewport().width() - 2, 40), CropRecipe()
        width = room // max(int(room / (_LEAST_WIDTH * self.theme.scale)), 1)
        height = (width - 2 * _GAP) * crop.height / crop.width + _CAPTION * self.theme.scale + 2 * _GAP
        if (size := QSize(width, round(height))) != self.gridSize():
            self.setGridSize(size)

    def _tell(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_filling:
            self.chosen.emit(self.crops.items[index.row()])


class _Tile(QStyledItemDelegate):
    def __init__(self, sheet: ContactSheet) -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._sheet.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, theme = self._sheet.crops.items[index.row()], self._sheet.theme
        line = round(_CAPTION * theme.scale)
        picture = option.rect.adjusted(_GAP, _GAP, -_GAP, -_GAP - line)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setFont(style.font(theme.text_size(10)))
        painter.setPen(QColor(theme.muted))
        painter.fillRect(picture, QColor(theme.well))
        if item.crop is None:
            painter.drawText(picture, CENTRE, "no crop")
        else:
            painter.setOpacity(0.4 if item.fault else 1)
            painter.drawImage(picture, to_image(display_grey(item.crop)))
            painter.setOpacity(1)
        caption = QRect(picture.left(), picture.bottom() + 1, picture.width(), line)
        pose, metrics = pose_words(cell_of(item)[1]), painter.fontMetrics()
        room = caption.width() - metrics.horizontalAdvance(pose) - 4
        painter.drawText(caption, LEFT, metrics.elidedText(item.entry.person, Qt.TextElideMode.ElideMiddle, room))
        painter.drawText(caption, RIGHT, pose)
        if mark := mark_of(item):
            band = caption.translated(0, -line)
            painter.fillRect(band, QColor(theme.warning if item.fault else theme.accent))
            painter.setPen(QColor(theme.card))
            painter.drawText(band, CENTRE, mark)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(QColor(theme.accent), 3 if self._sheet.hasFocus() else 2))
            painter.drawRect(picture.adjusted(-1, -1, 1, 1))
        painter.restore()
