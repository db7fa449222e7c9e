"""How the page shows the score. The pair itself is the window's."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from faceviz.gui.pair.controller import PairController
from faceviz.workflows.joint_score import JointScore

DETAILS = {"directions": "Directions", "split": "Identity and variation", "model": "The model", "worth": "Worth by yaw"}


@dataclass(frozen=True)
class View:
    """`rank` counts directions from the most telling; None leaves the choice to the page."""

    variant: str = "both"
    as_distance: bool = False
    detail: str = "directions"
    rank: int | None = None
    part: int = 0
    overlay_hidden: bool = False


class JointState(QObject):
    changed = Signal()  # The view or the pair.
    view_changed = Signal()

    def __init__(self, controller: PairController) -> None:
        super().__init__(controller)
        self.controller, self.view = controller, View()
        controller.changed.connect(self.changed)
        controller.pair_replaced.connect(lambda: self.set_view(rank=None))
        controller.method_wanted.connect(lambda _: self.set_view(variant=View.variant))

    @property
    def joint(self) -> JointScore | None:
        comparison = self.controller.comparison
        return comparison.joints.get(self.controller.joint_method) if comparison else None

    def set_view(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        self.changed.emit()
        self.view_changed.emit()
