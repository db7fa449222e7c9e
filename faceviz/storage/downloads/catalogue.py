"""What `faceviz data get` can install, and from where."""

import contextlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict

from faceviz.engine.schemas import MISSHAPEN, checked, parse_json
from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage import locations
from faceviz.storage.atomic import temporary_name
from faceviz.storage.data_sets.london import LONDON_EXPRESSIONS, LONDON_VIEWS, london_view
from faceviz.storage.downloads.archives import unpack_photos
from faceviz.storage.downloads.fetching import RemoteFile, fetch
from faceviz.storage.tables.csv_reader import read_grids

FIGSHARE_FILES = "https://ndownloader.figshare.com/files"
# The same files. The first address answers some networks with a challenge that only a browser can pass.
FIGSHARE_API_FILES = "https://api.figshare.com/v2/file/download"
LONDON_LISTING = "https://api.figshare.com/v2/articles/5047666/versions/5/files"
LONDON_PAGE = "https://doi.org/10.6084/m9.figshare.5047666.v5"
LONDON_SHA256 = {
    "neutral_front.zip": "9fe8aa6f722008edfdec2dd956572316a107590573b1239c080ae0a89d2fa001",
    "neutral_left_3quarter.zip": "bd9868d810672cf099217fa9da6df58c3b94ef7584aa5443cd3c18ed7ec49503",
    "neutral_left_profile.zip": "227b62a37ea4be7f2f42181f7ed5b8390ea2a605d02c84ec9540dc4f950b7b8a",
}
DETECTOR = RemoteFile(
    "face_detection_yunet_2023mar.onnx",
    "https://huggingface.co/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar.onnx",
    "sha256:8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
NETWORK = RemoteFile(
    "face_recognition_sface_2021dec.onnx",
    "https://huggingface.co/opencv/face_recognition_sface/resolve/main/face_recognition_sface_2021dec.onnx",
    "sha256:0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
)
LFW_FILES = (
    RemoteFile(
        "lfw-funneled.tgz",
        f"{FIGSHARE_FILES}/5976015",
        "sha256:b47c8422c8cded889dc5a13418c4bc2abbda121092b3533a83306f90d900100a",
    ),
    RemoteFile(
        "pairs.txt",
        f"{FIGSHARE_FILES}/5976006",
        "sha256:ea42330c62c92989f9d7c03237ed5d591365e89b3e649747777b70e692dc1592",
    ),
)

_LONDON_FOLDERS = [f"{expression}_{view}" for expression in LONDON_EXPRESSIONS for view in LONDON_VIEWS]
_PAGE_SIZE, _MOST_PAGES = 100, 10


class _ListedFile(TypedDict, total=False):
    name: str
    id: int
    computed_md5: str


@dataclass(frozen=True)
class Download:
    title: str
    size: str
    credit: str
    location: Callable[[], Path]
    installer: Callable[[Path, Progress], None]
    is_whole: Callable[[Path], bool]

    @property
    def is_installed(self) -> bool:
        try:
            return self.is_whole(self.location())
        except (OSError, InputError):
            return False

    def install(self, progress: Progress) -> Path:
        self.installer(self.location(), progress)
        return self.location()


def _install_detector(path: Path, progress: Progress) -> None:
    fetch(DETECTOR, path.parent, lambda fraction: progress("Downloading the detector", fraction))


def _install_network(path: Path, progress: Progress) -> None:
    fetch(NETWORK, path.parent, lambda fraction: progress("Downloading the network", fraction))


def _install_london(folder: Path, progress: Progress) -> None:
    if not DOWNLOADS["london"].is_installed:
        _install_set(_london_files(progress), folder, progress)


def _install_lfw(folder: Path, progress: Progress) -> None:
    if not DOWNLOADS["lfw"].is_installed:
        _install_set(LFW_FILES, folder, progress)


def _london_files(progress: Progress) -> tuple[RemoteFile, ...]:
    """Ask Figshare for the London archives' addresses and checksums, a page at a time. A page may come short."""
    by_hand = f"Or get the ten archives from {LONDON_PAGE}, and unpack them into {locations.london_path()}."
    names, listed = [f"{folder}.zip" for folder in _LONDON_FOLDERS], dict[str, _ListedFile]()
    path = _unfinished() / "london.json"
    try:
        for page in range(1, _MOST_PAGES + 1):
            remote = RemoteFile(path.name, f"{LONDON_LISTING}?page={page}&page_size={_PAGE_SIZE}", None)
            fetch(remote, path.parent, lambda _: progress("Listing the files", 0.0), by_hand)
            entries = checked(parse_json(path.read_bytes()), list[_ListedFile])
            listed |= {entry["name"]: entry for entry in entries}
            if not entries or {*names} <= listed.keys():
                break
        return tuple(
            RemoteFile(
                name,
                f"{FIGSHARE_FILES}/{listed[name]['id']}",
                f"sha256:{LONDON_SHA256[name]}" if name in LONDON_SHA256 else f"md5:{listed[name]['computed_md5']}",
            )
            for name in names
        )
    except InputError:
        raise
    except MISSHAPEN as error:
        raise InputError(f"{LONDON_LISTING}: does not list the ten archives. Try again later. {by_hand}") from error
    finally:
        with contextlib.suppress(OSError):
            path.unlink()


def _install_set(files: tuple[RemoteFile, ...], folder: Path, progress: Progress) -> None:
    """Download and unpack a set. Verified files are kept until all are in, so that another try can resume."""

    def fetch_numbered(number: int, remote: RemoteFile) -> Path:
        number_there = remote.url.removeprefix(FIGSHARE_FILES)
        return fetch(
            replace(remote, other_url=FIGSHARE_API_FILES + number_there) if number_there != remote.url else remote,
            _unfinished(),
            lambda part: progress(f"Downloading {remote.name}", (number + part) / len(files)),
        )

    paths = [fetch_numbered(number, remote) for number, remote in enumerate(files)]
    staging = temporary_name(folder.parent)
    try:
        staging.mkdir(parents=True)
        for path in paths:
            progress(f"Unpacking {path.name}", 1.0)
            if path.suffix == ".txt":
                shutil.copy(path, staging)
            else:
                unpack_photos(path, staging)
        _move_in(staging, folder)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be written ({error.strerror}). Free some space, or set FACEVIZ_HOME to another folder."
        ) from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    for path in paths:
        path.unlink()


def _move_in(staging: Path, folder: Path) -> None:
    """Move unpacked files into the folder. If it exists, only its missing and truncated files are filled in."""
    if not folder.exists():
        staging.rename(folder)
        return
    for new in [path for path in staging.rglob("*") if path.is_file()]:
        old = folder / new.relative_to(staging)
        if not old.exists() or new.read_bytes().startswith(old.read_bytes()):
            old.parent.mkdir(exist_ok=True)
            shutil.move(new, old)


def _is_whole_london(folder: Path) -> bool:
    """Whether every view has photos, and the same number of them."""
    counts = {len(london_view(folder, view)) for view in _LONDON_FOLDERS}
    return len(counts) == 1 and 0 not in counts


def _is_whole_lfw(folder: Path) -> bool:
    """Whether the first photo of every listed pair is there."""
    rows = [line.cells for line in read_grids(folder / "pairs.txt")[0].lines() if line.cells[2:]]
    listed = (folder / name / f"{name}_{number:0>4}.jpg" for name, number, *_ in rows)
    return any(folder.glob("*/*.jpg")) and all(path.exists() for path in listed)


def _unfinished() -> Path:
    return locations.home() / "downloads"


DOWNLOADS = {
    "detector": Download(
        "YuNet face detector",
        "230 kB",
        "Shiqi Yu and others",
        locations.detector_path,
        _install_detector,
        lambda path: path.stat().st_size > 0,
    ),
    "network": Download(
        "SFace face network",
        "39 MB",
        "Zhong and others (2021), from OpenCV's zoo, Apache-2.0",
        locations.network_path,
        _install_network,
        lambda path: path.stat().st_size > 0,
    ),
    "london": Download(
        "Face Research Lab London Set",
        "about 270 MB",
        "DeBruine and Jones (2017), CC BY 4.0",
        locations.london_path,
        _install_london,
        _is_whole_london,
    ),
    "lfw": Download(
        "Labeled Faces in the Wild",
        "about 240 MB",
        "Huang, Ramesh, Berg and Learned-Miller (2007), no stated licence",
        locations.lfw_path,
        _install_lfw,
        _is_whole_lfw,
    ),
}
