"""Photos coming in by dialog, drop or paste, and results going out to files."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from faceviz.errors import InputError
from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.state import SLOT_NAMES, Slot, Target
from faceviz.gui.widgets.file_dialogs import ask_for_file, ask_for_files, ask_where_to_save, submit_export
from faceviz.storage.outputs import Inputs, writing
from faceviz.storage.photos.photo import Photo, photo_from_array, read_photo

Writer: TypeAlias = Callable[[Path], object]

_PHOTO_SUFFIXES = "jpg jpeg png heic heif webp avif tif tiff bmp gif pgm ppm bz2"
_PHOTO_FILTER = f"Photos ({' '.join(f'*.{suffix}' for suffix in _PHOTO_SUFFIXES.split())});;All files (*)"
_FIGURE_FILTERS = {"PDF (*.pdf)": ".pdf", "SVG (*.svg)": ".svg", "PNG (*.png)": ".png"}


def local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class Transfers:
    """`files_in_use` gives all that the window has open, which no export may replace."""

    def __init__(
        self,
        controller: PairController,
        parent: QWidget,
        announce: Callable[[str], object],
        files_in_use: Callable[[], Inputs],
    ) -> None:
        self._controller, self._parent, self._announce = controller, parent, announce
        self._files_in_use = files_in_use

    def open_photo(self, slot: Slot) -> None:
        if path := ask_for_file(self._parent, f"Open {SLOT_NAMES[slot]}", _PHOTO_FILTER):
            self._controller.open_file(slot, path)

    def add_gallery_photos(self) -> None:
        if paths := ask_for_files(self._parent, "Add photos of the gallery's person", _PHOTO_FILTER):
            self._controller.add_to_gallery([partial(read_photo, path) for path in paths])

    def open_model(self) -> None:
        if path := ask_for_file(self._parent, "Open a model", "faceviz models (*.npz);;All files (*)"):
            self._controller.choose_model(str(path))

    def paste(self, target: Target) -> None:
        self.receive(target, QGuiApplication.clipboard().mimeData())

    def receive(self, target: Target, data: QMimeData | None) -> None:
        """One file or picture goes to the target. Several join the gallery if aimed at it; elsewhere two are a pair."""
        paths = local_paths(data) if data else []
        if data and not paths and os.path.isfile(text := data.text().strip().strip('"')):  # noqa: PTH113 (never raises)
            paths = [Path(text)]
        image = QImage(data.imageData()) if data and not paths and data.hasImage() else QImage()
        if len(paths) == 1:
            self._take(target, partial(read_photo, paths[0]))
        elif paths and target in ("gallery", "strip"):
            self._controller.add_to_gallery([partial(read_photo, path) for path in paths])
        elif len(paths) == 2:
            self._controller.open_pair(lambda: [read_photo(path) for path in paths])
        elif paths:
            remedy = "Give one photo or a pair, or drop one person's photos on the gallery."
            self._controller.report(InputError(f"{len(paths)} files came at once. {remedy}"))
        elif not image.isNull():
            image = image.convertToFormat(QImage.Format.Format_RGBX8888)
            pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4)
            self._take(target, lambda: photo_from_array(pixels, "pasted picture"))
        else:
            message = "That holds no picture or local file, and faceviz fetches no links. Copy the picture itself."
            self._controller.report(InputError(message))

    def export_figure(self, stem: str, write: Writer) -> None:
        self.export("Export the figure", stem, _FIGURE_FILTERS, write)

    def export(self, title: str, stem: str, filters: dict[str, str], write: Writer) -> None:
        """Ask where to save. `filters` maps the dialog's choices to suffixes, and `write` runs on a worker thread."""
        suggestion = Path(stem + next(iter(filters.values())))
        if not (path := ask_where_to_save(self._parent, title, suggestion, filters)):
            return
        inputs = self._files_in_use()

        def work(_progress: object) -> None:
            with writing([path], inputs):
                write(path)

        def done(_: object) -> None:
            self._announce(f"Saved {path}")

        submit_export(self._parent, self._controller.jobs, f"export {path}", work, done, self._controller.report)

    def _take(self, target: Target, read: Callable[[], Photo]) -> None:
        if target == "strip":
            self._controller.add_to_gallery([read])
        else:
            self._controller.open_photo(target, read)
