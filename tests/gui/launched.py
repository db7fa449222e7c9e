"""`launched.py NOTE WHEN HOW open …` is `faceviz open …`, with a hand that ends it.

At the moment WHEN it writes whether a job is running into the file NOTE. Then, as HOW says, it presses the close
button, chooses Quit, or waits for its parent's Ctrl-C.
"""

import os
import runpy
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMessageBox

from faceviz.gui.shell.window import MainWindow
from faceviz.workflows.study.settings import Settings, Study


def main():
    note, when, how = Path(sys.argv.pop(1)), sys.argv.pop(1), sys.argv.pop(1)
    build, show = MainWindow.__init__, MainWindow.show

    def write_note(state):
        note.with_suffix(".part").write_text(state)
        note.with_suffix(".part").replace(note)

    def building(window, *arguments):
        if when == "starting":
            write_note("starting")
        build(window, *arguments)

    def showing(window):
        show(window)
        if window.page_key == "study":
            small = Settings(
                components=4, overlap=0.5, descriptors=("lbp",), cross_pose=False, tuned=False, fisher=False
            )
            window.study.open(Study(Path(os.environ["LAUNCHED_SET"]), settings=small))
        hand = QTimer(window, interval=10)
        hand.timeout.connect(lambda: act(window))
        hand.start()

    def act(window):
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            if how != "interrupt":
                next(button for button in box.buttons() if button.text() in ("Stop it", "Don't save")).click()
        elif note.exists():
            return
        elif failure := window.fault_bar.error or window.study.error:
            write_note(f"failed: {failure}")
            QApplication.exit(1)
        elif window.jobs.is_idle and when in ("training", "evaluating"):
            window.study.train("mine") if when == "training" else window.study.evaluate()
        elif window.jobs.is_idle and when == "busy":
            window.controller.open_example(genuine=False)
        elif has_come(window):
            write_note("idle" if window.jobs.is_idle else "busy")
            if how == "close":
                QTimer.singleShot(0, window.windowHandle().close)
            elif how == "quit":
                QTimer.singleShot(
                    0, next(entry for entry in window.findChildren(QAction) if entry.text() == "Quit").trigger
                )

    def has_come(window):
        if when in ("training", "evaluating"):
            return window.study.task in ("train", "evaluate") and bool(window.study.curves or when == "evaluating")
        return window.jobs.is_idle == (when == "idle")

    MainWindow.__init__, MainWindow.show = building, showing
    runpy.run_module("faceviz", run_name="__main__")


if __name__ == "__main__":
    main()
