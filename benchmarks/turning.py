"""Frames a second of lesson 5's yaw slider, in the real page. With OUT.webp, also saves the README's animation.

python -m benchmarks.turning [OUT.webp]
"""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEventLoop, QPoint, QRect
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from faceviz.gui.pages.learn.page import LearnPage
from faceviz.gui.window import MainWindow
from faceviz.learn.library import built_in_lesson

_STRIDE = 5


def turns(window: MainWindow) -> Iterator[float]:
    """Moves the slider to each stop once, so that no frame is cached. Yields the seconds until the page is painted."""
    page = window.page
    assert isinstance(page, LearnPage)
    page.controller.go_to(built_in_lesson("turn-the-head"), 0)
    _settle(window)
    slider = page.controls.sliders["yaw"]
    start = slider.value()
    for stop in (*range(start + 1, slider.maximum() + 1), *range(start - 1, -1, -1)):
        began = time.perf_counter()
        slider.setValue(stop)
        _settle(window)
        yield time.perf_counter() - began


def _settle(window: MainWindow) -> None:
    while not window.jobs.is_idle:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()


def save_animation(window: MainWindow, path: Path) -> None:
    """One turn from end to end and back, with the curves traced on the way."""
    page = window.page
    assert isinstance(page, LearnPage)
    page.controller.reset()
    slider, frames = page.controls.sliders["yaw"], []
    start, last = slider.value(), slider.maximum()
    for stop in (*range(start, last, _STRIDE), *range(last, 0, -_STRIDE), *range(0, start, _STRIDE)):
        slider.setValue(stop)
        _settle(window)
        image = (
            page.grab(QRect(page.stage.mapTo(page, QPoint()), page.stage.size()))
            .toImage()
            .convertToFormat(QImage.Format.Format_RGBX8888)
        )
        frames.append(Image.frombytes("RGBX", (image.width(), image.height()), bytes(image.constBits())).convert("RGB"))
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=130, loop=0, quality=60)


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    app.setStyle("Fusion")
    window = MainWindow("projector", "learn")
    window.resize(1280, 720)
    window.show()
    with threadpool_limits(1, "blas"):
        seconds = np.array(list(turns(window)))
    print(f"{1 / seconds.mean():.1f} frames a second over {len(seconds)} new yaws (must reach 20)")
    print(f"median {1e3 * np.median(seconds):.0f} ms, 95th percentile {1e3 * np.quantile(seconds, 0.95):.0f} ms")
    if sys.argv[1:]:
        save_animation(window, Path(sys.argv[1]))
    window.close()


if __name__ == "__main__":
    main()
