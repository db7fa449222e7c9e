"""How a page shows the pair: in its simple view or in Details, and how its maps are coloured and zoomed."""

from typing import Any

from PySide6.QtCore import QObject, QRect, QRectF, QSignalBlocker, Signal
from PySide6.QtWidgets import QHBoxLayout, QMenu, QWidget

from faceviz.engine.faces.crops import LARGEST_CROP
from faceviz.figures.pair.patch_maps import DEFAULT_OPACITY
from faceviz.gui.charts.zoom import KEY_ZOOM, Zoom, ZoomView
from faceviz.gui.widgets.controls import action, fill, label, slider
from faceviz.storage.preferences import remember, remembered

_OPACITY_STEP = 0.1


class Display(QObject):
    changed = Signal()

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self._page = page
        self.details, self.opacity, self.overlay_hidden = "details" in remembered(), DEFAULT_OPACITY, False
        self.zoom = Zoom(self)
        tip = "Show every control and panel, or only the answer and its maps"
        self.details_toggle = action(page, "Details", self._toggle_details, "D", tip=tip, checkable=True)
        self.hide_overlay = action(
            page,
            "Hide the colours (or hold H)",
            lambda: self.set(overlay_hidden=not self.overlay_hidden),
            "Ctrl+Shift+H",
            checkable=True,
        )
        self.menu = fill(
            QMenu("Maps", page),
            action(page, "Zoom in (or +)", lambda: self._zoom_by(KEY_ZOOM), "Ctrl++"),
            action(page, "Zoom out (or −)", lambda: self._zoom_by(1 / KEY_ZOOM), "Ctrl+-"),
            action(page, "Show the whole picture (or 0)", lambda: self._zoom_by(1e6)),
            None,
            action(page, "Stronger colours", lambda: self._step_opacity(_OPACITY_STEP), "]"),
            action(page, "Fainter colours", lambda: self._step_opacity(-_OPACITY_STEP), "["),
            self.hide_overlay,
        )
        self.opacity_slider = slider("Opacity of the maps", 0, 100, page_step=10)
        self.opacity_slider.setFixedWidth(96)
        self.opacity_slider.valueChanged.connect(lambda percent: self.set(opacity=percent / 100))
        self.opacity_control = QWidget()
        row = QHBoxLayout(self.opacity_control)
        row.setContentsMargins(0, 0, 2, 0)
        row.addWidget(label("Opacity", "muted"))
        row.addWidget(self.opacity_slider)
        self.set()

    def set(
        self, details: bool | None = None, opacity: float | None = None, overlay_hidden: bool | None = None
    ) -> None:
        self.details = self.details if details is None else details
        self.opacity = self.opacity if opacity is None else opacity
        self.overlay_hidden = self.overlay_hidden if overlay_hidden is None else overlay_hidden
        self.details_toggle.setChecked(self.details)
        self.hide_overlay.setChecked(self.overlay_hidden)
        with QSignalBlocker(self.opacity_slider):
            self.opacity_slider.setValue(round(100 * self.opacity))
        self.changed.emit()

    @property
    def zoomed_part(self) -> QRect:
        """The part of the crop that the maps show, or an empty one if they show it all."""
        views = (view for view in self._page.findChildren(ZoomView) if view.zoom is self.zoom and view.isVisible())
        view = next(views, None) if self.zoom.window else None
        return (view.box.viewRect() & view.whole_picture()).toRect() if view else QRect()

    def state(self) -> dict[str, Any]:
        return {"details": self.details, "opacity": self.opacity, "overlay_hidden": self.overlay_hidden}

    def restore(self, state: dict[str, Any], needs_details: bool) -> None:
        """Restore the display. A workspace that does not say opens in Details if its settings need that to show."""
        details, opacity = state.get("details"), state.get("opacity")
        match state.get("zoom"):
            case [int(left), int(top), int(width), int(height)] if all(0 < x <= LARGEST_CROP for x in (width, height)):
                self.zoom.look_at(QRectF(left % LARGEST_CROP, top % LARGEST_CROP, width, height))
            case _:
                self.zoom.look_at(None)
        self.set(
            details if isinstance(details, bool) else needs_details or "details" in remembered(),
            opacity if isinstance(opacity, int | float) and 0 <= opacity <= 1 else DEFAULT_OPACITY,
            state.get("overlay_hidden") is True,
        )

    def _toggle_details(self) -> None:
        self.set(details=not self.details)
        remember("details", self.details)

    def _step_opacity(self, step: float) -> None:
        self.set(opacity=min(max(round(self.opacity + step, 2), 0), 1))

    def _zoom_by(self, factor: float) -> None:
        """Zoom the picture that has the focus, or else the maps."""
        shown = [view for view in self._page.findChildren(ZoomView) if view.isVisible() and view.chart]
        wanted = [view for view in shown if view.hasFocus()] + [view for view in shown if view.zoom is self.zoom]
        if wanted:
            wanted[0].zoom_by(factor, wanted[0].zoom_anchor)
