"""Fetching one file, verified by its checksum. Nothing else in faceviz opens a connection."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from faceviz.errors import InputError

_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class RemoteFile:
    """`checksum` is `sha256:HEX` or `md5:HEX`, or None for a listing that is allowed to change."""

    name: str
    url: str
    checksum: str | None


def fetch(remote: RemoteFile, folder: Path, on_fraction: Callable[[float], None]) -> Path:
    """Download into `folder`, unless an intact copy is there. A failed download leaves nothing."""
    import pooch

    pooch.get_logger().setLevel("ERROR")
    # pooch leaves the connection open when a download stops early.
    responses = ExitStack()
    downloader = pooch.HTTPDownloader(
        progressbar=_ProgressBar(on_fraction),
        chunk_size=2**16,
        timeout=_TIMEOUT_SECONDS,
        hooks={"response": lambda response, **_: responses.enter_context(response)},
    )
    try:
        if remote.checksum is None:
            (folder / remote.name).unlink(missing_ok=True)
        return Path(pooch.retrieve(remote.url, remote.checksum, remote.name, folder, downloader=downloader))
    except OSError as error:
        raise InputError(
            f"{remote.name}: could not be downloaded from {remote.url} ({_cause(error)}). "
            f"Check the connection and that {folder} can be written, then try again."
        ) from error
    except ValueError as error:
        raise InputError(
            f"{remote.name}: what arrived from {remote.url} does not match its checksum, so it was discarded. "
            "Try again, or on another network if this one shows a login page."
        ) from error
    finally:
        responses.close()


def _cause(error: OSError) -> str:
    response = getattr(error, "response", None)
    if response is not None:
        return f"the server answered {response.status_code}"
    if "timed out" in str(error):
        return f"nothing arrived for {_TIMEOUT_SECONDS:g} seconds"
    return error.strerror or "the connection failed or was cut"


@dataclass
class _ProgressBar:
    """This is the part of tqdm's interface that pooch calls."""

    on_fraction: Callable[[float], None]
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        self.on_fraction(min(self.done / self.total, 1.0) if self.total else 0.0)

    def reset(self, *_: Any) -> None:
        self.done = 0

    close = reset
