"""Dialogs of text: the Help menu's two, and the glossary's."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QVBoxLayout, QWidget

import faceviz

_ABOUT = f"""
<p><b>faceviz {faceviz.__version__}</b>, MIT licence. For teaching and research: its scores are not evidence
about a person. Photos never leave this machine.</p>
<p>The methods are from Simon Lucey and Tsuhan Chen, <i>Using Overlapping Distributions to Deal with Face Pose
Mismatch</i>, and from Dong Chen, Xudong Cao, Liwei Wang, Fang Wen and Jian Sun, <i>Bayesian Face Revisited: A Joint
Formulation</i>.</p>
<p>The built-in models were trained on the Face Research Lab London Set (DeBruine and Jones, CC BY 4.0),
Pointing'04 (Gourier, Hall and Crowley), Labeled Faces in the Wild (Huang, Ramesh, Berg and Learned-Miller) and
Celebrities in Frontal-Profile (Sengupta, Chen, Castillo, Patel, Chellappa and Jacobs).
YuNet is by Shiqi Yu and others. The red and blue scale is Peter Kovesi's CET-D1 (CC BY 4.0).</p>
"""


def show_guide(parent: QWidget, html: str) -> None:
    show_text(parent, "Reading the page", html)


def show_about(parent: QWidget) -> None:
    show_text(parent, "About faceviz", _ABOUT)


def show_text(parent: QWidget, title: str, html: str) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    text = QTextBrowser()
    text.setHtml(html)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    layout.addWidget(text)
    layout.addWidget(buttons)
    dialog.resize(660, 420)
    dialog.show()
