"""Dialogs that ask a question, or show a text such as the Help menu's."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QInputDialog, QMessageBox, QTextBrowser, QVBoxLayout, QWidget

import faceviz

Role = QMessageBox.ButtonRole
_ABOUT = f"""
<p><b>faceviz {faceviz.__version__}</b>, MIT licence. For teaching and research: its scores are not evidence
about a person. Photos never leave this machine.</p>
<p>The methods are from Simon Lucey and Tsuhan Chen, <i>Using Overlapping Distributions to Deal with Face Pose
Mismatch</i>, and from Dong Chen, Xudong Cao, Liwei Wang, Fang Wen and Jian Sun, <i>Bayesian Face Revisited: A Joint
Formulation</i>.</p>
<p>The built-in models were trained on the Face Research Lab London Set (DeBruine and Jones, CC BY 4.0),
Pointing'04 (Gourier, Hall and Crowley), Labeled Faces in the Wild (Huang, Ramesh, Berg and Learned-Miller) and
Celebrities in Frontal-Profile (Sengupta, Chen, Castillo, Patel, Chellappa and Jacobs).
YuNet is by Shiqi Yu and others, and SFace by Yaoyao Zhong and others.
The red and blue scale is Peter Kovesi's CET-D1 (CC BY 4.0).</p>
"""


def ask_for_text(parent: QWidget, question: str, text: str) -> str | None:
    """Ask for one line. The question may be read as rich text, so it must hold none of the user's words."""
    typed, accepted = QInputDialog.getText(parent, "faceviz", question, text=text)
    return typed.strip() if accepted else None


def ask(parent: QWidget, question: str, detail: str, answers: dict[str, Role]) -> str:
    """Ask, and return the answer. The first is the default, and Esc gives the one that rejects."""
    box = QMessageBox(parent)
    box.setWindowTitle("faceviz")
    box.setTextFormat(Qt.TextFormat.PlainText)
    # The box's informative text would be read as rich text by older versions of Qt.
    box.setText(f"{question}\n\n{detail}")
    buttons = {answer: box.addButton(answer, role) for answer, role in answers.items()}
    box.setDefaultButton(next(iter(buttons.values())))
    box.exec()
    rejection = next(answer for answer, role in answers.items() if role == Role.RejectRole)
    chosen = next((answer for answer, made in buttons.items() if made is box.clickedButton()), rejection)
    box.deleteLater()
    return chosen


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
