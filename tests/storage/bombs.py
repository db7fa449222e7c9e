"""Small files that claim, or unpack to, far more than fits in memory."""

import base64
import bz2
import gzip
import io
import json
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path

import h5py
import numpy as np
from PIL import Image
from scipy.io import savemat

from tests.storage.readers import RELEASED

SIDE = 16_000  # 256 megapixels, which even WebP can claim.
GIGABYTE = 2**30


def _patched(data, marker, offset, layout, *values):
    at = data.index(marker) + offset
    return data[:at] + struct.pack(layout, *values) + data[at + struct.calcsize(layout) :]


def _small(kind, **options):
    file = io.BytesIO()
    Image.new("RGB", (64, 64)).save(file, kind, **options)
    return file.getvalue()


def png(side):
    data = _patched(_small("PNG"), b"IHDR", 4, ">II", side, side)
    return _patched(data, b"IHDR", 17, ">I", zlib.crc32(data[12:29]))


def photos():
    tiff = _small("TIFF")
    for tag in (256, 257):
        tiff = _patched(tiff, struct.pack("<HHI", tag, 4, 1), 8, "<I", SIDE)
    ppm = f"P6 {SIDE} {SIDE} 255 ".encode()
    heic = (Path(__file__).parent / "samples" / "quadrants.heic").read_bytes()
    return {
        "jpg": _patched(_small("JPEG"), b"\xff\xc0", 5, ">HH", SIDE, SIDE),
        "png": png(SIDE),
        "giant.png": png(2**31 - 1),
        "tif": tiff,
        "bmp": _patched(_small("BMP"), b"BM", 18, "<ii", SIDE, SIDE),
        "gif": _patched(_small("GIF"), b"GIF", 6, "<HH", SIDE, SIDE),
        "frame.gif": _patched(_small("GIF"), b",\0\0\0\0", 5, "<HH", SIDE, SIDE),
        "webp": _patched(_small("WEBP"), b"\x9d\x01\x2a", 3, "<HH", SIDE, SIDE),
        "lossless.webp": _patched(_small("WEBP", lossless=True), b"VP8L", 9, "<I", (SIDE - 1) * (2**14 + 1)),
        "extended.webp": _patched(_small("WEBP", xmp=b"x"), b"VP8X", 12, "<HxHx", SIDE, SIDE),
        "jp2": _patched(_small("JPEG2000"), b"ihdr", 4, ">II", SIDE, SIDE),
        "j2k": _patched(_small("JPEG2000", no_jp2=True), b"\xff\x51", 6, ">II", SIDE, SIDE),
        "avif": _patched(_small("AVIF"), b"ispe", 8, ">II", SIDE, SIDE),
        "heic": _patched(heic, b"ispe", 8, ">II", SIDE, SIDE),
        "ppm": ppm,
        "ppm.bz2": bz2.compress(ppm),
    }


def deflated(start, megabytes, window=-15):
    """`start` and then zeros. Each flushed block stands alone, so one can be repeated."""
    packer = zlib.compressobj(wbits=window)
    head, block = (packer.compress(data) + packer.flush(zlib.Z_FULL_FLUSH) for data in (start, bytes(2**20)))
    return head + block * megabytes + packer.flush()


def zipped(name, start, megabytes, claimed=None, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, deflated(start, megabytes))
        member = archive.getinfo(name)
        member.compress_type, member.file_size = method, claimed or len(start) + megabytes * 2**20
    return file.getvalue()


def npy_header(shape, kind="<f8"):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": kind, "fortran_order": False, "shape": shape})
    return file.getvalue()


def tarred(size):
    member = tarfile.TarInfo("set/a.jpg")
    member.size = size
    return gzip.compress(member.tobuf() + bytes(2**14))


def bzipped(megabytes):
    return bz2.compress(bytes(2**22)) * (megabytes // 4)


def mat(value):
    file = io.BytesIO()
    savemat(file, {"x": value})
    return file.getvalue()


def mat_compressed(claimed):
    data = deflated(struct.pack("<II", 14, claimed), 2048, 15)
    return mat(1)[:128] + struct.pack("<II", 15, len(data)) + data


def mat_claiming(value):
    return _patched(mat(value), struct.pack("<II", 5, 8), 8, "<ii", 40_000, 40_000)


def mat_nested(depth):
    start, inner = mat(np.array([[1]], object))[:176], b"\x0e" + bytes(7)
    for _ in range(depth):
        inner = struct.pack("<II", 14, 40 + len(inner)) + start[136:] + inner
    return start[:128] + inner


def mat_of_unknown_type():
    return _patched(mat(np.ones((2, 2))), struct.pack("<II", 9, 32), 0, "<I", 200)


def hdf5(shape, dtype="f8", **options):
    file = io.BytesIO()
    with h5py.File(file, "w") as content:
        content.create_dataset("x", shape, dtype, **options)
    return file.getvalue()


def workspace_with_pictures(count):
    content = json.loads((RELEASED / "work.faceviz").read_bytes())
    picture = {"name": "pasted", "rendered": False, "png": base64.b64encode(png(3200)).decode()}
    content["pair"]["galleries"] = [{**content["pair"]["probe"], "photo": picture}] * count
    return json.dumps(content).encode()
