"""The note in a rendered head's PNG: its exact points, and how it was rendered. See docs/reference/formats.md."""

import contextlib
import json
import zlib
from dataclasses import asdict
from typing import IO, Any

from faceviz.engine.arrays import Pixels
from faceviz.engine.faces.face import Face
from faceviz.engine.heads.scene import Scene
from faceviz.engine.schemas import MISSHAPEN, checked, checked_settings, parse_json

KEY, VERSION = "faceviz rendered head", 1


def write_png(file: IO[bytes], pixels: Pixels, note: dict[str, Any] | None) -> None:
    """Write the pixels as a PNG, with the `note` if there is one, and with none of a photo's other metadata."""
    from PIL import Image, PngImagePlugin

    info = PngImagePlugin.PngInfo()
    if note:
        info.add_text(KEY, json.dumps(note))
    Image.fromarray(pixels).save(file, "PNG", pnginfo=info, compress_level=3)


def rendered_note(pixels: Pixels, face: Face | None, scene: Scene | None) -> dict[str, Any]:
    note: dict[str, Any] = {"version": VERSION, "crc32": zlib.crc32(pixels.tobytes())}
    note |= {"points": face.points, "yaw": face.yaw} if face else {}
    return note | ({"scene": asdict(scene)} if scene else {})


def read_note(text: str | None, pixels: Pixels) -> tuple[Face | None, Scene | None]:
    """The face and the scene in a note. Each is None if the picture has been edited, or if the note makes no sense."""
    note, face, scene = {}, None, None
    with contextlib.suppress(*MISSHAPEN):
        stored = parse_json((text or "").encode())
        if stored["version"] == VERSION and stored["crc32"] == zlib.crc32(pixels.tobytes()):
            note = stored
    with contextlib.suppress(*MISSHAPEN):
        face = checked(note | {"finder": "given"}, Face)
    with contextlib.suppress(*MISSHAPEN):
        rendered = checked_settings(note["scene"], Scene)
        scene = rendered if pixels.shape[:2] == (rendered.size, rendered.size) else None
    return face, scene
