"""Files that would exhaust the machine are refused at once, and nothing is unpickled."""

import json
import pickle
import subprocess
import sys
import zipfile

import h5py
import numpy as np
import pytest

from faceviz.errors import InputError
from faceviz.storage import cache
from faceviz.storage.data_sets.reading import read_data_set
from faceviz.storage.models.files import load_model
from tests.storage import bombs
from tests.storage.bombs import GIGABYTE, npy_header, zipped

CHILD = """
import re, resource, sys
from pathlib import Path
import h5py, pillow_heif, scipy.io
from faceviz.errors import InputError
from faceviz.storage.downloads import archives
from faceviz.storage.models import files
from faceviz.storage.photos import decoding
from faceviz.storage.photos import photo
from faceviz.storage.data_sets.reading import read_data_set
from faceviz.workflows.workspace import load_workspace

readers = {
    "photo": photo.read_photo,
    "archive": lambda path: archives.unpack_photos(path, path.parent / "out"),
    "set": read_data_set,
    "model": files.load_model,
    "workspace": load_workspace,
}
memory = int(re.search(r"VmSize:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024 + 700 * 2**20
seconds = int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + 15
for limit, most in ((resource.RLIMIT_AS, memory), (resource.RLIMIT_CPU, seconds)):
    resource.setrlimit(limit, (most, most))
for path in map(Path, sys.argv[1:]):
    try:
        readers[path.name.split(".")[0]](path)
        print(path.name, "was read", flush=True)
    except InputError as error:
        print(error, flush=True)
"""
SHORT = "shorter than its header"
LONG_HEADER = np.lib.format.magic(2, 0) + b"\xff" * 4
# By file: how to make it, or the size of one full of zeros, and what the refusal says.
CASES = {
    **{f"photo.{end}": (lambda data=data: data, "more than 250 megapixels") for end, data in bombs.photos().items()},
    "photo.bz2": (lambda: bombs.bzipped(4096), "unpacks to more than 256 MB"),
    "archive.zip": (lambda: zipped("set/a.jpg", b"", 3072), "unpacks to more than 2048 MB"),
    "archive.lying.zip": (lambda: zipped("set/a.jpg", b"", 3072, claimed=9), "not an intact archive"),
    "archive.tgz": (lambda: bombs.tarred(3 * GIGABYTE), "unpacks to more than 2048 MB"),
    "set.npy": (lambda: npy_header((10**6, 10**6)), SHORT),
    "set.large.npy": (2 * GIGABYTE, "more than 1024 MB"),
    "set.large.csv": (2 * GIGABYTE, "over 1024 MB"),
    "set.xlsx": (lambda: zipped("xl/workbook.xml", b"", 300), "unpacks to more than 256 MB"),
    "set.npz": (lambda: zipped("x.npy", npy_header((2**14, 2**14)), 2048), "unpacks to more than 1024 MB"),
    "set.lying.npz": (lambda: zipped("x.npy", npy_header((2**14, 2**14)), 2048, claimed=2**20), SHORT),
    "set.header.npz": (lambda: zipped("x.npy", LONG_HEADER, 1000), "header cannot be read"),
    "set.bzip2.npz": (lambda: zipped("x.npy", b"", 1, method=zipfile.ZIP_BZIP2), "other than deflate"),
    "set.mat": (lambda: bombs.mat_compressed(2 * GIGABYTE), "unpacks to more than 1024 MB"),
    "set.lying.mat": (lambda: bombs.mat_compressed(64), "damaged"),
    "set.cells.mat": (lambda: bombs.mat_claiming(np.array([[1]], object)), SHORT),
    "set.struct.mat": (lambda: bombs.mat_claiming({"a": 1}), SHORT),
    "set.text.mat": (lambda: bombs.mat_claiming(""), SHORT),
    "set.nested.mat": (lambda: bombs.mat_nested(5000), "nested too deeply"),
    "set.type.mat": (bombs.mat_of_unknown_type, "parts are not valid"),
    "set.73.mat": (lambda: bombs.hdf5((10**6, 10**6), chunks=True), "unpacks to more than 1024 MB"),
    "set.73-cells.mat": (lambda: bombs.hdf5((10**8, 1), h5py.ref_dtype), "unpacks to more than 1024 MB"),
    "set.73-chunk.mat": (
        lambda: bombs.hdf5((4, 3), chunks=(2**14, 2**14), maxshape=(None, None)),
        "unpacks to more than 1024 MB",
    ),
    "model.npz": (lambda: zipped("manifest.npy", npy_header((2**27,)), 1024), "unpacks to more than 512 MB"),
    "model.lying.npz": (lambda: zipped("manifest.npy", npy_header((2**27,)), 2048, claimed=2**20), SHORT),
    "workspace.faceviz": (GIGABYTE, "over 256 MB"),
    "workspace.lists.faceviz": (lambda: b"[" + b"[]," * 15_000_000 + b"0]", "over 5,000,000 values"),
    "workspace.deep.faceviz": (lambda: b"[" * 10**6, "nested too deeply"),
    "workspace.pictures.faceviz": (lambda: bombs.workspace_with_pictures(100), "250 megapixels"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory as Linux does")
def test_each_is_refused_within_700_mb_and_all_within_15_seconds_of_cpu(tmp_path):
    for name, (content, _) in CASES.items():
        with (tmp_path / name).open("wb") as file:
            file.truncate(content) if isinstance(content, int) else file.write(content())
    child = subprocess.run([sys.executable, "-c", CHILD, *(tmp_path / name for name in CASES)], capture_output=True)
    said = dict(zip(CASES, child.stdout.decode().splitlines(), strict=False))
    for name in CASES:
        (tmp_path / name).unlink()
    assert child.returncode == 0, f"after {list(said)[-1:]}: {child.stderr.decode()}"
    assert [said[name] for name, (_, cause) in CASES.items() if not (name in said[name] and cause in said[name])] == []
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.jpg")) < 100


class Trap:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (self.path, "w")


def test_nothing_is_unpickled(tmp_path):
    trap = np.array([Trap(str(tmp_path / "sprung"))] * 2)
    np.save(tmp_path / "a.npy", trap)
    np.savez(tmp_path / "labels.npz", x=np.eye(2), y=trap)
    manifest = np.frombuffer(json.dumps({"format": "faceviz-model", "version": 1}).encode(), np.uint8)
    np.savez(tmp_path / "member.npz", manifest=manifest, mean=trap)
    np.savez(tmp_path / "manifest.npz", manifest=trap)
    for name in ("bare.npy", "bare.npz", "bare.mat", "bare.pkl"):
        (tmp_path / name).write_bytes(pickle.dumps(trap))
    for path in sorted(tmp_path.iterdir()):
        for read in (read_data_set, load_model):
            with pytest.raises(InputError, match=path.name):
                read(path)
        assert cache.read_entry(path) is None
    assert not (tmp_path / "sprung").exists()


def test_a_matlab_file_cannot_read_another_file(tmp_path):
    (tmp_path / "private").write_bytes(bytes(96))
    (tmp_path / "a.mat").write_bytes(bombs.hdf5((4, 3), external=str(tmp_path / "private")))
    with pytest.raises(InputError, match="stored in another file"):
        read_data_set(tmp_path / "a.mat")
