"""Frames a second of lesson 5's yaw slider, in the real page. Run by itself, it saves the README's animation.

python -m benchmarks.turning OUT.webp
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer
from PIL import Image
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QImage

from benchmarks.timing import Row
from benchmarks.window import settle, shown_window
from faceviz.gui.pages.learn.page import LearnPage
from faceviz.gui.shell.window import MainWindow
from faceviz.learn.library import built_in_lesson

_STRIDE = 5


def turns(window: MainWindow) -> Iterator[float]:
    """Moves the slider to each stop once, so that no frame is cached. Yields the seconds until the page is painted."""
    page = window.page
    assert isinstance(page, LearnPage)
    page.controller.go_to(built_in_lesson("turn-the-head"), 0)
    settle(window)
    slider = page.controls.sliders["yaw"]
    start = slider.value()
    for stop in (*range(start + 1, slider.maximum() + 1), *range(start - 1, -1, -1)):
        began = time.perf_counter()
        slider.setValue(stop)
        settle(window)
        yield time.perf_counter() - began


def save_animation(window: MainWindow, path: Path) -> None:
    """One turn from end to end and back, with the curves traced on the way."""
    page = window.page
    assert isinstance(page, LearnPage)
    page.controller.reset()
    slider, frames = page.controls.sliders["yaw"], []
    start, last = slider.value(), slider.maximum()
    for stop in (*range(start, last, _STRIDE), *range(last, 0, -_STRIDE), *range(0, start, _STRIDE)):
        slider.setValue(stop)
        settle(window)
        image = (
            page.grab(QRect(page.stage.mapTo(page, QPoint()), page.stage.size()))
            .toImage()
            .convertToFormat(QImage.Format.Format_RGBX8888)
        )
        frames.append(Image.frombytes("RGBX", (image.width(), image.height()), bytes(image.constBits())).convert("RGB"))
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=130, loop=0, quality=60)


def measure() -> Iterator[Row]:
    with shown_window("learn", "projector") as window:
        seconds = np.array(list(turns(window)))
    rate, slow = 1 / seconds.mean(), np.quantile(seconds, 0.95)
    measured = f"{rate:.1f} a second (95th percentile {1e3 * slow:.0f} ms)"
    yield Row(f"Frames of lesson 5's yaw slider, over {len(seconds)} new yaws", measured, "at least 20", rate >= 20)


def main(animation: Path) -> None:
    with shown_window("learn", "projector") as window:
        for _ in turns(window):
            pass
        save_animation(window, animation)


if __name__ == "__main__":
    typer.run(main)
