"""Display settings, in a strip that is closed until asked for."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFrame, QHBoxLayout

from faceviz.gui.pages.compare.actions import CompareActions
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.widgets.controls import button, label, slider


class SettingsDrawer(QFrame):
    def __init__(self, controller: CompareController, actions: CompareActions) -> None:
        super().__init__()
        self.setObjectName("card")
        self.opacity = slider("Opacity of the maps", 0, 100, page_step=10)
        self.opacity.setFixedWidth(160)
        self.opacity.valueChanged.connect(lambda percent: controller.set_view(opacity=percent / 100))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 5, 10, 5)
        layout.setSpacing(8)
        layout.addWidget(label("Opacity"))
        layout.addWidget(self.opacity)
        layout.addSpacing(12)
        for action in (actions.maps_only, actions.smooth, actions.log_odds, actions.hide_overlay):
            layout.addWidget(button(action))
        layout.addWidget(label("Hold H to see the face under the maps.", "muted"))
        layout.addStretch()
        self.hide()

        def follow() -> None:
            with QSignalBlocker(self.opacity):
                self.opacity.setValue(round(100 * controller.view.opacity))

        controller.changed.connect(follow)
        follow()
