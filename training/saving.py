"""Writing the built-in finder, inspector and grader. `faceviz/storage/models/face_finders.py` reads them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.finding.stages import Network
from faceviz.engine.faces.finding.yaw import YawEstimator
from faceviz.engine.schemas import Json
from faceviz.storage.array_files import write_arrays
from faceviz.storage.models.face_finders import FORMAT, NETWORK_VERSION, VERSION, network_path


def write_network(name: str, layers: Sequence[Floats], manifest: Json) -> None:
    """Replace the built-in inspector or grader."""
    arrays = {f"layer.{number:02d}": layer.astype(np.float16) for number, layer in enumerate(layers)}
    write_arrays(network_path(name), f"faceviz-{name}", NETWORK_VERSION, manifest, arrays)


def write_finder(path: Path, networks: Mapping[str, Network], yaw: YawEstimator, manifest: Json) -> None:
    arrays = {"yaw": yaw.weights}
    for stage, network in networks.items():
        arrays |= {f"{stage}.{part}": values for part, values in asdict(network).items()}
    write_arrays(path, FORMAT, VERSION, manifest, {name: a.astype(np.float16) for name, a in arrays.items()})
