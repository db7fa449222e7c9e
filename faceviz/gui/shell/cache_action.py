"""The menu entry that clears the cache."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.controls import action, enable
from faceviz.progress import Progress
from faceviz.storage import cache


def cache_action(parent: QObject, study: StudyController, announce: Callable[[str], None]) -> QAction:
    def work(_: Progress) -> str:
        from rich.filesize import decimal

        # The example set may be the open study's.
        return f"Cleared {decimal(cache.clear(keep_examples=True))} from the cache."

    def start() -> None:
        study.jobs.submit("cache", work, announce, study.report, is_extra=True)

    tip = "Delete cached crops, fold models and scores. They are made again when they are needed"
    clear = action(parent, "Clear the cache", start, tip=tip)
    study.changed.connect(lambda: enable(clear, not study.why_busy, study.why_busy))
    return clear
