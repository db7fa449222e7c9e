"""Reading an ONNX file, with any weights that lie beside it, into one graph that a model can hold."""

from pathlib import Path
from typing import Any

from faceviz.engine.methods.networks import graph
from faceviz.errors import InputError

SUFFIX = ".onnx"
# A model holds its network, and may unpack to 512 MB.
LARGEST_NETWORK = 400 * 10**6


def read_network(path: Path) -> tuple[Any, list[Path]]:
    """The graph, and the files that it came from. Errors leave the file's name to the caller."""
    try:
        files, room = [path], _room_after(path.stat().st_size, LARGEST_NETWORK)
        if not path.is_file():
            raise InputError("is no file. Give a network's .onnx file.")
        model = graph.parse(path.read_bytes())
        for tensor in graph.parts_of(model, "TensorProto"):
            if where := {entry.key: entry.value for entry in tensor.external_data}:
                files.append(file := _beside(path, where.get("location", "")))
                offset = int(where.get("offset", 0))
                length = int(where.get("length", file.stat().st_size - offset))
                room = _room_after(abs(length), room)
                with file.open("rb") as stream:
                    stream.seek(offset)
                    tensor.raw_data = stream.read(abs(length))
                if len(tensor.raw_data) != length:
                    raise InputError(f"its weights in {file.name} are cut off. Download or export them again.")
                tensor.ClearField("external_data")
                tensor.ClearField("data_location")
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"cannot be read ({getattr(error, 'strerror', None) or error}). Check the path.") from error
    return model, list(dict.fromkeys(files))


def _room_after(size: int, room: int) -> int:
    if size > room:
        raise InputError(f"is larger than {LARGEST_NETWORK // 10**6} MB, the limit for a network. Use a smaller one.")
    return room - size


def _beside(network: Path, location: str) -> Path:
    """A file of weights. Links are followed first, so that none leads out of the network's folder."""
    file = (network.parent / location).resolve()
    if not file.is_relative_to(network.resolve().parent):
        raise InputError(f"names weights outside its own folder, at {location!r:.80}. Export it with them beside it.")
    if not file.is_file():
        raise InputError(f"its weights {location!r:.80} are missing. Put that file beside it.")
    return file
