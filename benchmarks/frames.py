"""Frames a second on the Learn page: of the walk-through's flying patches, and of lesson 5's yaw slider.

Run by itself, it saves the README's animation:

python -m benchmarks.frames OUT.webp
"""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from unittest import mock

import numpy as np
import typer
from PIL import Image
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from benchmarks.timing import Row
from benchmarks.window import paint_when, settle, shown_window
from faceviz.gui.pages.learn.flight import Flight
from faceviz.gui.pages.learn.page import LearnPage
from faceviz.gui.shell.window import MainWindow
from faceviz.learn.format.parsing import built_in_lesson
from faceviz.storage.lesson_files import WALK_THROUGH

# The steps in the animation, and for how long it shows each one and each frame of a flight, in milliseconds.
_ANIMATED, _STILL, _FRAME = (0, 1, 3, 4, 5, 6, 7, 10, 11), 2600, 60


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


def walking(window: MainWindow, places: Iterable[int]) -> Iterator[Flight]:
    """Go to each of these steps of the walk-through, on the opening example. Yields as its patches set off."""
    page = window.page
    assert isinstance(page, LearnPage)
    window.controller.open_example(genuine=True, rendered=True, first=True)
    settle(window)
    for place in places:
        page.controller.go_to(built_in_lesson(WALK_THROUGH), place)
        paint_when(lambda: page.controller.frame is not None)
        yield page.stage.flight
        page.stage.flight.finish()
        settle(window)


def flight_rates(window: MainWindow) -> Iterator[float]:
    """The frames that are painted in a second of each flight, while the next step is worked out beside it."""
    for flight in walking(window, range(len(built_in_lesson(WALK_THROUGH).steps))):
        if flight.isVisible():
            began = time.perf_counter()
            with mock.patch.object(Flight, "draw", autospec=True, side_effect=Flight.draw) as draw:
                paint_when(flight.isHidden)
            yield draw.call_count / (time.perf_counter() - began)


def measure() -> Iterator[Row]:
    with shown_window("learn", "projector") as window:
        seconds, rates = np.array(list(turns(window))), list(flight_rates(window))
    rate, slow = 1 / seconds.mean(), np.quantile(seconds, 0.95)
    measured = f"{rate:.1f} a second (95th percentile {1e3 * slow:.0f} ms)"
    yield Row(f"Frames of lesson 5's yaw slider, over {len(seconds)} new yaws", measured, "at least 20", rate >= 20)
    work = f"Frames of the slowest of the walk-through's {len(rates)} flights"
    yield Row(work, f"{min(rates):.0f} a second", "at least 30", min(rates) >= 30)


def _picture(page: QWidget) -> Image.Image:
    image = page.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    whole = Image.frombytes("RGBX", (image.width(), image.height()), bytes(image.constBits())).convert("RGB")
    return whole.resize((whole.width * 3 // 4, whole.height * 3 // 4), Image.Resampling.LANCZOS)


def main(animation: Path) -> None:
    frames: list[tuple[Image.Image, int]] = []
    with shown_window("learn") as window:
        for flight in walking(window, _ANIMATED):
            if flight.isVisible():
                flight.clock.pause()
                for moment in range(_FRAME, flight.clock.duration(), _FRAME):
                    flight.clock.setCurrentTime(moment)
                    frames.append((_picture(window.page), _FRAME))
            flight.finish()
            settle(window)
            frames.append((_picture(window.page), _STILL))
    (first, *rest), durations = zip(*frames, strict=True)
    first.save(animation, save_all=True, append_images=rest, duration=durations, loop=0, quality=55)


if __name__ == "__main__":
    typer.run(main)
