"""A question that must be answered before anything else happens."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMessageBox, QWidget

Role = QMessageBox.ButtonRole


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
