"""The foot of the window: credit or news on the left, and a running download on the right."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QSizePolicy, QWidget

from faceviz.gui.widgets.controls import action, button, label

_CAUTION = "For teaching and research. Not evidence about a person."


class Footer(QWidget):
    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__()
        self._caption = ""
        self.message = label("", "muted")
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._status = label(_CAUTION, "muted")
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self._bar.setFixedWidth(160)
        self.cancel = action(self, "Cancel the download", cancel, short="Cancel")
        self._cancel_button = button(self.cancel, "flat")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 0, 14, 0)
        layout.addStrut(26)
        layout.addWidget(self.message, 1)
        for widget in (self._status, self._bar, self._cancel_button):
            layout.addWidget(widget)
        self.end_progress()

    def show_caption(self, caption: str) -> None:
        """Only a new caption replaces the news."""
        if caption != self._caption:
            self._caption = caption
            self.message.setText(caption)

    def show_progress(self, doing: str, fraction: float) -> None:
        self._status.setText(doing)
        self._bar.setValue(round(fraction * self._bar.maximum()))
        self._set_busy(True)

    def end_progress(self) -> None:
        self._status.setText(_CAUTION)
        self._set_busy(False)

    def _set_busy(self, busy: bool) -> None:
        self._bar.setVisible(busy)
        self._cancel_button.setVisible(busy)
        self.cancel.setVisible(busy)
