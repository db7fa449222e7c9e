"""Names that look like markup show as they are, wherever Qt would take them for rich text."""

import csv
from dataclasses import replace

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QAction, QTextDocument
from PySide6.QtGui import Qt as QtGui
from PySide6.QtWidgets import QAbstractItemView, QLabel, QWidget

from faceviz.errors import InputError
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.study.settings import Study
from tests.storage.readers import lay_out

ODD = "<u>zqx"


def texts(window):
    """Each with whether Qt draws it as rich text."""
    for label in window.findChildren(QLabel):
        guessed = label.textFormat() == Qt.TextFormat.AutoText and QtGui.mightBeRichText(label.text())
        yield label.text(), guessed or label.textFormat() == Qt.TextFormat.RichText
    tips = [each.toolTip() for kind in (QWidget, QAction) for each in window.findChildren(kind)]
    for model in (view.model() for view in window.findChildren(QAbstractItemView) if view.model()):
        places = (model.index(row, column, QModelIndex()) for row in range(9) for column in range(9))
        tips += [str(place.data(Qt.ItemDataRole.ToolTipRole)) for place in places if place.isValid()]
    yield from ((tip, QtGui.mightBeRichText(tip)) for tip in tips)


def shown(text, is_rich):
    document = QTextDocument()
    (document.setHtml if is_rich else document.setPlainText)(text)
    return document.toPlainText()


def test_photos_people_and_errors(user, heads, tmp_path):
    window, folder = user.window, lay_out(tmp_path / "set")
    photos = [replace(read_photo(path), name=f"{ODD}.png") for path in (heads.front, heads.turned, heads.again)]
    header, *rows = csv.reader((folder / "manifest.csv").read_text().splitlines())
    with (folder / "manifest.csv").open("w", newline="") as file:
        rows = [[path, ODD + person, *rest] for path, person, *rest in rows]
        csv.writer(file).writerows([[*header, ODD], *rows, [f"{ODD}.png", ODD]])
    user.controller.open_pair(lambda: photos[:2])
    user.wait()
    user.controller.add_to_gallery([lambda: photos[2]])
    window.study.open(Study(folder))
    user.wait()
    seen = set()
    for page in ("compare", "joint-bayes", "study"):
        window.show_page(page)
        if page != "study":
            user.show_details()
        user.wait()
        user.controller.report(InputError(f"{ODD}: is missing."))
        seen |= {(text, shown(text, is_rich)) for text, is_rich in texts(window) if "zqx" in text}
    assert len(seen) >= 2, seen
    assert [text for text, visible in seen if visible.count(ODD) < visible.count("zqx")] == []
