"""A user who does anything that the window allows, and does not wait for it to finish."""

import collections
import random
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, QPointF, Qt, QThread, QTimer, QTimerEvent, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHelpEvent, QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QInputDialog, QMenu, QMessageBox, QWidget

from faceviz.gui.page_registry import PAGES
from faceviz.gui.widgets.canvas import Canvas
from faceviz.gui.widgets.photo_view import PhotoView
from faceviz.storage.models.library import library_models
from faceviz.workflows.study.settings import Settings

Key, Modifier, LEFT = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton.LeftButton

SMALL = Settings(components=4, overlap=0.5, descriptors=("lbp",), cross_pose=False, tuned=False, fisher=False)
_NAMED_KEYS = "Left Right Up Down Left Right Up Down Tab Backtab Space Return Escape Delete Backspace Home End PageUp"
_VIEW_KEYS = ("Plus", "Minus", "BracketLeft", "BracketRight", "F4")
_KEYS = [
    getattr(Key, f"Key_{name}")
    for name in (*_NAMED_KEYS.split(), "PageDown", "PageDown", *"012345HAPRDDSM", *_VIEW_KEYS)
]
_SHORTCUTS = [getattr(Key, f"Key_{name}") for name in (*"0123456789BDFJKLMPRTUVZ", "Comma", "Period", "BracketRight")]
_TEXTS = ("7", "0.5", "-1e999", "nan", "<b>&x", "../a", " ", "con", "50%")
_SIZES = ((1280, 720), (1280, 720), (1100, 640), (900, 520), (1700, 950), (640, 400), (320, 320), (700, 900))
_WEIGHTS = {
    **{"click": 26, "drag": 12, "hover": 8, "key": 18, "shortcut": 5, "wheel": 2, "type_text": 1, "menu": 9},
    **{"drop": 3, "paste": 0.7, "undo": 3, "cancel": 1, "page": 4, "theme": 0.4, "resize": 0.6, "present": 0.2},
    **{"workspace": 0.8, "advance": 3, "hide_file": 0.2, "pause": 2},
}


def spin():
    """One turn of the event loop, as `exec` would make it."""
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class HeldPool(ThreadPoolExecutor):
    """Stands in for the window's pools, and runs a job only when it is told to. So the dice say when jobs end."""

    def __init__(self, purpose):
        super().__init__(1, f"faceviz-{purpose}")
        self.waiting = collections.deque()

    def submit(self, job):
        self.waiting.append(job)

    def finish_next(self):
        super().submit(self.waiting.popleft()).result()

    def shutdown(self, **how):
        self.waiting.clear()
        super().shutdown(**how)


def _pools_with_held_jobs(window):
    return [pool for pool in vars(window.jobs).values() if isinstance(pool, HeldPool) and pool.waiting]


def wait_for_jobs(window, seconds=600):
    deadline, calm = time.monotonic() + seconds, 0
    while calm < 3 and time.monotonic() < deadline:
        while pools := _pools_with_held_jobs(window):
            pools[0].finish_next()
        spin()
        calm = calm + 1 if window.jobs.is_idle else 0
        time.sleep(0.005)
    if learn := window.pages.get("learn"):
        learn.stage.flight.finish()
    return calm == 3


def menu_entries(menu):
    for entry in menu.actions():
        if entry.isVisible() and entry.isEnabled() and not entry.isSeparator():
            if inner := QMenu.menuInAction(entry):
                inner.aboutToShow.emit()
                yield from menu_entries(inner)
            else:
                yield entry


class _SlowScreen(QObject):
    """Holds paints back, as for a user who is quicker than the screen. What needs painting is still collected."""

    def __init__(self, window):
        super().__init__(window)
        self._window, self._holds, self._is_due = window, False, False
        window.installEventFilter(self)

    def hold(self, holds):
        self._holds = holds
        if self._is_due and not holds:
            self._is_due = False
            QApplication.sendEvent(self._window, QEvent(QEvent.Type.UpdateRequest))

    def eventFilter(self, watched, event):
        is_held = self._holds and event.type() == QEvent.Type.UpdateRequest
        self._is_due |= is_held
        return is_held


class RandomUser:
    """`done` counts the moves by kind, and `latest` tells what led up to a failure.

    One who `races` leaves jobs and timers to the clock. For any other, they go on only when the dice say so.
    """

    def __init__(self, window, files, folder, seed, races, monkeypatch):
        self.window, self.files, self.folder, self.races = window, files, folder, races
        self.random = random.Random(seed)
        self.done, self.latest = collections.Counter(), collections.deque(maxlen=40)
        self.answer = None  # What to say to the next questions, if not just anything.
        self._hidden, self.screen = [], _SlowScreen(window)
        next(entry for entry in menu_entries(window.menuBar()) if entry.text() == "Quit").setEnabled(False)
        for name, reply in (
            ("getOpenFileName", lambda *asked: (self._file_to_open(asked[1]), "")),
            ("getOpenFileNames", lambda *_: ([str(path) for path in self._some(self._photos)], "")),
            ("getSaveFileName", lambda *asked: (self._file_to_save(asked[1]), self._pick(asked[3].split(";;")))),
            ("getExistingDirectory", lambda *asked: self._folder_for(asked[1])),
        ):
            monkeypatch.setattr(QFileDialog, name, self._after_a_while(reply))
        # Menus and questions run event loops of their own, which only a timer can reach into.
        self._answering = QTimer(window, interval=20)
        self._answering.timeout.connect(lambda: QThread.currentThread().loopLevel() and self._answer())
        self._answering.start()

    def move(self, painted_share):
        name = self.random.choices(list(_WEIGHTS), list(_WEIGHTS.values()))[0]
        page, busy = self.window.page_key, not self.window.jobs.is_idle
        self.latest.append(f"{page}: {name}")
        self.done.update([name, f"on {page}", *["while busy"] * busy])
        self.screen.hold(True)
        self._hold_timers()
        getattr(self, name)()
        spin()
        self._answer()
        self.close_dialogs()
        if not self.races:
            self._finish_jobs(self._pick([0, 0, 1, 2]))
        self.screen.hold(self.random.random() > painted_share)

    def close_dialogs(self):
        while popup := QApplication.activePopupWidget():
            self._answer_popup(popup)
        for dialog in self.window.findChildren(QDialog):
            if dialog.isVisible():
                dialog.reject()
        if not self.window.isActiveWindow():
            self.window.activateWindow()
            spin()

    def click(self):
        point = self._point(self._widget())
        button = self.random.choices([LEFT, Qt.MouseButton.RightButton], [20, 1])[0]
        press = self.random.choices([QTest.mouseClick, QTest.mouseDClick], [12, 1])[0]
        press(self._screen, button, self._modifier(), point)

    def drag(self):
        widget = self._widget()
        point, modifier, reach = self._point(widget), self._modifier(), self._pick([4, 15, 60, 500])
        QTest.mousePress(self._screen, LEFT, modifier, point)
        for _ in range(self.random.randint(1, 4)):
            point += QPoint(self.random.randint(-reach, reach), self.random.randint(-reach, reach))
            QTest.mouseMove(self._screen, point)
            if self.random.random() < 0.05:  # The other hand, with the button still down.
                self._pick([self.key, self.shortcut, self.undo, self.pause])()
        QTest.mouseRelease(self._screen, LEFT, modifier, point)

    def hover(self):
        widget = self._widget()
        point = self._point(widget)
        QTest.mouseMove(self._screen, point)
        if (under := self.window.childAt(point)) and self.random.random() < 0.5:
            place = under.mapFrom(self.window, point), self.window.mapToGlobal(point)
            QApplication.sendEvent(under, QHelpEvent(QEvent.Type.ToolTip, *place))

    def wheel(self):
        point, turn = QPointF(self._point(self._widget())), QPoint(0, self._pick([-600, -120, 120, 600]))
        held = Qt.MouseButton.NoButton, Modifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(self._screen, QWheelEvent(point, self.window.mapToGlobal(point), QPoint(), turn, *held))

    def key(self):
        self._press(self._pick(_KEYS), self._modifier())

    def shortcut(self):
        self._press(self._pick(_SHORTCUTS), Modifier.ControlModifier | self._modifier())

    def undo(self):
        self._press(Key.Key_Z, Modifier.ControlModifier | self._pick([Modifier.NoModifier, self._modifier()]))

    def type_text(self):
        if focus := QApplication.focusWidget():
            QTest.keyClicks(focus, self._note(self._pick(_TEXTS)))
            self._press(Key.Key_Return, Modifier.NoModifier)

    def menu(self):
        self._trigger(self._pick(list(menu_entries(self.window.menuBar()))))

    def cancel(self):
        if cancels := [each for each in menu_entries(self.window.menuBar()) if each.text().startswith("Cancel")]:
            self.done["cancelled"] += 1
            self._trigger(self._pick(cancels))

    def drop(self, paths=None):
        page, data = self.window.page, self._mime_data(paths)
        point = page.mapFrom(self.window, self._point(self._widget()))
        rest = Qt.DropAction.CopyAction, data, LEFT, Modifier.NoModifier
        # Its replacement is missing from the oldest PySide6 that we support.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            entering = QDragEnterEvent(point, *rest)
        QApplication.sendEvent(page, entering)
        if entering.isAccepted():
            QApplication.sendEvent(page, QDropEvent(QPointF(point), *rest))

    def paste(self):
        if self.random.random() < 0.5:
            QApplication.clipboard().setImage(QImage(str(self._pick(self._photos))))
        else:
            QApplication.clipboard().setText(str(self._pick([*self._photos, *_TEXTS])))
        self._press(Key.Key_V, Modifier.ControlModifier | self._modifier())

    def page(self):
        self._press(Key(Key.Key_1 + self.random.randrange(len(PAGES))), Modifier.AltModifier)

    def theme(self):
        self._trigger(self._pick(list(self.window.themes.values())))

    def resize(self):
        if not self.window.isFullScreen():
            self.window.resize(*self._note(self._pick(_SIZES)))

    def present(self):
        self._press(Key.Key_F5, Modifier.NoModifier)

    def workspace(self):
        entries = self.window.workspace_actions
        self._trigger(self._pick([entries.save, entries.save_as, entries.open, entries.open]))

    def advance(self):
        """What a user with a purpose would do next. Chance alone would seldom get as far as a result."""
        page, study = self.window.page, self.window.study
        if self.window.page_key == "learn":
            lesson = self._pick(list(page.commands.lessons.values()))
            self._trigger(self._pick([page.commands.next, page.commands.next, lesson]))
        elif self.window.page_key == "search":
            self.drop([self.files.tiny] if self.window.search.gallery is None else [self._pick(self.files.photos)])
        elif self.window.page_key != "study":
            if self.window.controller.comparison is None:
                self._trigger(self.window.commands.genuine)
        elif study.study.source is None:
            study.set_settings(SMALL)
            self.drop(self._pick([[self.files.tiny], self._pick(self.files.studies)]))
        elif study.evaluation is None:
            self._trigger(page.bar.evaluate)
        else:
            self._trigger(
                self._pick(
                    [
                        page.training.train,
                        page.bar.evaluate,
                        page.results.runs.sweeps["relevance"],
                        *page.steps.values(),
                    ]
                )
            )

    def hide_file(self):
        """A photo that a workspace names goes missing for a while."""
        if self._hidden:
            self.put_files_back()
        else:
            path = self._note(self._pick(self.files.photos))
            self._hidden.append((path, path.rename(path.with_suffix(".hidden"))))

    def put_files_back(self):
        while self._hidden:
            path, hidden = self._hidden.pop()
            hidden.rename(path)

    def pause(self):
        if self.races:
            wait_for_jobs(self.window, self._pick([0.01, 0.03, 0.15]))
            return
        for timer in self._hold_timers():
            if timer.isActive() and not timer.isSingleShot():
                timer.blockSignals(False)
                QApplication.sendEvent(timer, QTimerEvent(timer.timerId()))
                timer.blockSignals(True)
        self._finish_jobs(self._pick([1, 3, 9]))

    def _hold_timers(self):
        own = [] if self.races else self.window.findChildren(QTimer)
        timers = [timer for timer in own if timer.interval() and timer is not self._answering]
        for timer in timers:
            timer.blockSignals(True)
        return timers

    def _finish_jobs(self, count):
        self._cancel_slow_work()
        for _ in range(count):
            if pools := _pools_with_held_jobs(self.window):
                self._pick(pools).finish_next()
                spin()
                self._cancel_slow_work()

    def _cancel_slow_work(self):
        study = self.window.study
        if study.task in ("train", "evaluate") and study.study.settings != SMALL:
            study.cancel()

    @property
    def _screen(self):
        """Events enter where the system's do, so Qt routes them, and keeps track of focus, hover and grabs."""
        return self.window.windowHandle()

    @property
    def _photos(self):
        return [*self.files.photos, *self.files.photos, *self.files.bad]

    @property
    def _workspaces(self):
        return sorted(self.folder.glob("*.faceviz"))

    def _note(self, detail):
        if self.latest:
            self.latest[-1] += f" [{detail}]"
        return detail

    def _pick(self, choices):
        return self.random.choice(choices)

    def _some(self, choices):
        return self.random.sample(choices, self._pick([1, 1, 1, 2, 2, 3]))

    def _modifier(self):
        return self.random.choices([Modifier.NoModifier, Modifier.ShiftModifier], [5, 1])[0]

    def _widget(self):
        """Any that shows, and most often one that the product paints itself."""
        shown = [each for each in self.window.centralWidget().findChildren(QWidget) if each.isVisible()]
        own = [each for each in shown if isinstance(each, Canvas)]
        widget = self._pick(own if own and self.random.random() < 0.5 else shown)
        self._note(f"{type(widget).__name__} {widget.accessibleName() or widget.property('text') or ''}")
        return widget

    def _point(self, widget):
        point = QPoint(self.random.randint(0, widget.width()), self.random.randint(0, widget.height()))
        if isinstance(widget, PhotoView) and self.random.random() < 0.6:
            face = widget._subject and widget._subject.face
            point = widget.to_view(self._pick(face.array)).toPoint() if face else point
        point = widget.mapTo(self.window, point)
        return QPoint(min(max(point.x(), 1), self.window.width() - 1), min(max(point.y(), 1), self.window.height() - 1))

    def _press(self, key, modifier):
        self._note(f"{key.name} {modifier.name}")
        QTest.keyClick(self._screen, key, modifier)

    def _trigger(self, entry):
        self._note(entry.text())
        if entry.isEnabled():
            entry.trigger()

    def _mime_data(self, paths):
        files, data = self.files, QMimeData()
        fitting = {"study": self._pick(files.studies), "learn": [self._pick(files.lessons)]}
        anything = [*self._photos, *files.lessons, *self._workspaces, *self._pick(files.studies)]
        if paths is None:
            usual = fitting.get(self.window.page_key) or self._some(files.photos)
            paths = self.random.choices([usual, self._some(anything), []], [6, 3, 1])[0]
        self._note([path.name for path in paths])
        data.setUrls([QUrl.fromLocalFile(path) for path in paths] or [QUrl("about:blank")])
        return data

    def _after_a_while(self, reply):
        def dialog(*asked):
            self.pause()  # Jobs end while a real dialog is open, too.
            return self._note(reply(*asked))

        return dialog

    def _file_to_open(self, title):
        studies = [path for paths in self.files.studies for path in paths if path.is_file()]
        kinds = {
            "workspace": self._workspaces,
            "lesson": self.files.lessons,
            "a model": list(library_models().values()),
            **dict.fromkeys(("manifest", "embeddings", "labels", "score"), studies),
        }
        fitting = next((paths for word, paths in kinds.items() if word in title), self.files.photos)
        return str(self._pick(self.random.choices([fitting or [""], self.files.bad, [""]], [8, 1, 1])[0]))

    def _file_to_save(self, title):
        name = self._pick(["a", "b", "c", "a", "b", "no such folder/a", ""])
        return name and str(self.folder / (f"{name}.faceviz" if "workspace" in title else name))

    def _folder_for(self, title):
        is_output = "report" in title or "slides" in title
        return str(self._pick([self.folder / "report" if is_output else self.files.tiny] * 3 + [""]))

    def _answer(self):
        if popup := QApplication.activePopupWidget():
            self._answer_popup(popup)
        elif isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            wanted = [button for button in box.buttons() if self.answer and button.text() in self.answer]
            button = self._pick(wanted or box.buttons())
            self._note(button.text())
            self.done["question"] += 1
            button.click()
        elif isinstance(box, QDialog):
            if isinstance(box, QInputDialog) and self.random.random() < 0.5:
                box.setTextValue(self._note(self._pick([*_TEXTS, "2, 8"])))
            self._pick([box.accept, box.reject])()

    def _answer_popup(self, popup):
        if not isinstance(popup, QMenu):
            for key in (*[Key.Key_Down] * self.random.randrange(3), Key.Key_Return):
                QTest.keyClick(popup.focusWidget() or popup, key)
        popup.close()
        if isinstance(popup, QMenu) and popup.parent() is not None and (entries := list(menu_entries(popup))):
            entry = self._pick(entries)
            self._note(entry.text())
            # Not from within this timer, which must be free to answer the entry's own questions.
            QTimer.singleShot(0, entry, entry.trigger)
