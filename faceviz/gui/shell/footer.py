"""The foot of the window: credit or news on the left, and a running download or calibration on the right."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QSizePolicy, QWidget

from faceviz.gui.widgets.controls import action, button, label
from faceviz.workflows.wording import CAUTION

_NEWS_MILLISECONDS = 6000


class Footer(QWidget):
    cancel_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._credit = ""
        self.message = label("", "muted")
        self._news_timer = QTimer(self, singleShot=True, interval=_NEWS_MILLISECONDS)
        self._news_timer.timeout.connect(lambda: self.message.setText(self._credit))
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._status = label(CAUTION, "muted")
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self._bar.setFixedWidth(160)
        self.cancel = action(self, "Cancel the download or calibration", self.cancel_wanted.emit, short="Cancel")
        self._cancel_button = button(self.cancel, "flat")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 0, 14, 0)
        layout.addStrut(26)
        layout.addWidget(self.message, 1)
        for widget in (self._status, self._bar, self._cancel_button):
            layout.addWidget(widget)
        self.end_progress()

    def show_credit(self, credit: str) -> None:
        if credit != self._credit:
            self._credit = credit
            self.message.setText(credit)

    def announce(self, news: str) -> None:
        """Show the news in place of the credit for a few seconds."""
        self.message.setText(news)
        self._news_timer.start()

    def show_progress(self, doing: str, fraction: float) -> None:
        self._status.setText(doing)
        self._bar.setValue(round(fraction * self._bar.maximum()))
        self._set_busy(True)

    def end_progress(self) -> None:
        self._status.setText(CAUTION)
        self._set_busy(False)

    def _set_busy(self, busy: bool) -> None:
        self._bar.setVisible(busy)
        self._cancel_button.setVisible(busy)
        self.cancel.setVisible(busy)
