"""A theme's tokens as Qt fonts, a palette and a style sheet."""

import functools
import sys

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from faceviz.figures.theme import Theme

SMALL, BODY, TITLE, HEADLINE = 11, 12, 13, 22

# Linux's fallback, DejaVu Sans, is a fifth wider than these.
_LINUX_FAMILIES = (
    "Inter",
    "Adwaita Sans",
    "Noto Sans",
    "Cantarell",
    "Ubuntu",
    "Liberation Sans",
    "Nimbus Sans",
)


@functools.cache
def _family() -> str:
    installed = {family.split(" [")[0] for family in QFontDatabase.families()} if sys.platform == "linux" else ()
    system = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont).family()
    return next((family for family in _LINUX_FAMILIES if family in installed), system)


@functools.lru_cache(maxsize=256)
def font(pixels: float, bold: bool = False) -> QFont:
    """A cached font, which is shared and so must not be changed."""
    made = QFont(_family())
    made.setPixelSize(max(round(pixels), 1))
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return made


@functools.lru_cache(maxsize=1024)
def tinted(colour: str, opacity: float | None = None) -> QColor:
    """A cached colour, which is shared and so must not be changed. Making a QColor from its name is slow in PySide."""
    made = QColor(colour)
    if opacity is not None:
        made.setAlphaF(opacity)
    return made


def apply_theme(theme: Theme) -> None:
    """Style the standard widgets. Those that paint themselves are handed the theme by the window."""
    roles = QPalette.ColorRole
    palette = QPalette(QColor(theme.card), QColor(theme.background))
    for colour, coloured in (
        (theme.text, (roles.WindowText, roles.Text, roles.ButtonText, roles.ToolTipText)),
        (theme.card, (roles.Base, roles.ToolTipBase, roles.HighlightedText)),
        (theme.accent, (roles.Highlight, roles.Link, roles.Accent)),
        (theme.muted, (roles.PlaceholderText,)),
    ):
        for role in coloured:
            palette.setColor(role, QColor(colour))
    for role in (roles.WindowText, roles.Text, roles.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, tinted(theme.muted, 0.6))
    QApplication.setPalette(palette)
    QApplication.setFont(font(BODY * theme.scale))


def filled_button(theme: Theme) -> str:
    return f"QToolButton:enabled {{ color: {theme.card}; background: {theme.accent}; font-weight: 600; }}"


def style_sheet(theme: Theme) -> str:
    def px(size: float) -> str:
        return f"{round(size * theme.scale)}px"

    tint = tinted(theme.accent, 0.13).name(QColor.NameFormat.HexArgb)
    small = f"{theme.text_size(SMALL)}px"
    return f"""
    * {{ font-family: "{_family()}"; font-size: {px(BODY)}; }}
    QMainWindow, QMenuBar, #page {{ background: {theme.background}; }}
    QScrollArea, QTextBrowser {{ border: none; background: transparent; }}
    QScrollBar {{ background: transparent; }}
    QScrollBar:vertical {{ width: 8px; }}
    QScrollBar:horizontal {{ height: 8px; }}
    QScrollBar::handle {{ background: {theme.line}; border-radius: 4px; min-height: 24px; min-width: 8px; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
    QAbstractScrollArea::corner {{ background: transparent; border: none; }}
    QMenuBar::item {{ padding: 3px 9px; background: transparent; color: {theme.text}; }}
    QMenuBar::item:selected {{ background: {theme.line}; border-radius: 4px; }}
    QToolTip {{ color: {theme.text}; background: {theme.card}; border: 1px solid {theme.line}; padding: 4px; }}
    #header {{ background: {theme.card}; border: solid {theme.line}; border-width: 1px 0; }}
    #card {{ background: {theme.card}; border: 1px solid {theme.line}; border-radius: 8px; }}
    QLabel, QCheckBox {{ color: {theme.text}; }}
    #brand {{ font-size: {px(15)}; font-weight: 600; }}
    #title {{ font-weight: 600; }}
    QTabBar {{ font-weight: 600; outline: none; }}
    QTabBar::tab {{
        color: {theme.muted}; background: transparent; height: 36px; padding: 0 {px(9)};
        border: none; border-bottom: 2px solid transparent;
    }}
    QTabBar::tab:hover {{ color: {theme.text}; }}
    QTabBar::tab:selected {{ color: {theme.accent}; border-bottom-color: {theme.accent}; }}
    QTabBar::tab:selected:focus {{ background: {theme.well}; }}
    #muted {{ color: {theme.muted}; font-size: {small}; }}
    QToolButton {{
        color: {theme.text}; background: {theme.well}; border: 1px solid transparent;
        border-radius: 5px; padding: 3px 3px;
    }}
    QToolButton[look="flat"] {{ background: transparent; }}
    QToolButton[look="offer"] {{ color: {theme.accent}; background: transparent; border-color: {theme.line}; }}
    QToolButton[look="small"] {{ color: {theme.accent}; font-size: {small}; padding: 0; }}
    QToolButton[look="tab"] {{ color: {theme.muted}; background: transparent; font-size: {small}; padding: 1px; }}
    QToolButton:hover {{ background: {theme.line}; }}
    QToolButton:focus {{ border-color: {theme.accent}; }}
    QToolButton:checked {{ color: {theme.card}; background: {theme.accent}; }}
    QToolButton[look="tab"]:checked {{ color: {theme.accent}; background: {tint}; }}
    QToolButton:disabled {{ color: {tinted(theme.muted, 0.55).name(QColor.NameFormat.HexArgb)}; }}
    QToolButton::menu-indicator {{ image: none; width: 0; }}
    QSlider {{ min-height: 18px; }}
    QSlider::groove:horizontal {{ height: 4px; background: {theme.line}; border-radius: 2px; }}
    QSlider::handle:horizontal {{ width: 12px; margin: -4px 0; border-radius: 6px; background: {theme.accent}; }}
    QSlider::handle:horizontal:focus {{ background: {theme.text}; }}
    QSlider::handle:horizontal:disabled {{ background: {theme.line}; }}
    QProgressBar {{ border: none; background: {theme.line}; border-radius: 3px; max-height: 6px; }}
    QProgressBar::chunk {{ background: {theme.accent}; border-radius: 3px; }}
    """
