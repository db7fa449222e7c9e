"""Make faceviz.png, .ico and .icns from faceviz.svg: `python -m training.icons`."""

from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from faceviz.storage.locations import resource

SOURCE = resource("icons", "faceviz.svg")


def drawn(side: int, margin: float = 0) -> Image.Image:
    """Each size is drawn from the source, because shrinking a large one blurs the small ones."""
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    inset = round(side * margin)
    with QPainter(image) as painter:
        QSvgRenderer(str(SOURCE)).render(painter, QRectF(inset, inset, side - 2 * inset, side - 2 * inset))
    image.convertTo(QImage.Format.Format_RGBA8888)
    return Image.frombytes("RGBA", (side, side), bytes(image.constBits()))


def main() -> None:
    drawn(256).save(SOURCE.with_suffix(".png"), optimize=True)
    windows = [drawn(side) for side in (256, 64, 48, 32, 24, 16)]
    windows[0].save(SOURCE.with_suffix(".ico"), sizes=[image.size for image in windows], append_images=windows[1:])
    # The Dock's icons leave a margin.
    mac = [drawn(side, margin=0.08) for side in (1024, 512, 256, 128, 64, 32)]
    mac[0].save(SOURCE.with_suffix(".icns"), append_images=mac[1:])


if __name__ == "__main__":
    main()
