"""Fetching one file, verified by its checksum. Nothing else in faceviz opens a connection."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from faceviz.errors import InputError

_TIMEOUT_SECONDS = 30
# What a host answers when it may well have the file a little later, and how long to wait if it does not say.
_TRY_LATER = {202: "it is still preparing the file", 429: "too many requests", 503: "it is unavailable for now"}
_BACKOFF_SECONDS = (1.0, 2.0, 4.0, 8.0, 16.0)
_LONGEST_WAIT_SECONDS = 120


@dataclass(frozen=True)
class RemoteFile:
    """`checksum` is `sha256:HEX` or `md5:HEX`, or None for a listing that is allowed to change."""

    name: str
    url: str
    checksum: str | None


def fetch(remote: RemoteFile, folder: Path, on_fraction: Callable[[float], None], by_hand: str = "") -> Path:
    """Download into `folder`, unless an intact copy is there. A failed download leaves nothing."""
    by_hand = by_hand or f"Or save that address from a browser as {folder / remote.name}, and try again."
    pauses = iter(_BACKOFF_SECONDS)
    while True:
        try:
            return _retrieve(remote, folder, on_fraction)
        except OSError as error:
            if (seconds := _pause(error, next(pauses, None))) is None:
                cause, remedy = _explained(error, folder)
                raise InputError(
                    f"{remote.name}: could not be downloaded from {remote.url} ({cause}). {remedy} {by_hand}"
                ) from error
        except ValueError as error:
            raise InputError(
                f"{remote.name}: what arrived from {remote.url} does not match its checksum, so it was discarded. "
                f"Try again, or on another network if this one shows a login page. {by_hand}"
            ) from error
        for _ in range(math.ceil(10 * seconds)):
            on_fraction(0.0)  # It may cancel.
            time.sleep(0.1)


def _retrieve(remote: RemoteFile, folder: Path, on_fraction: Callable[[float], None]) -> Path:
    import pooch
    import requests

    def receive(response: requests.Response, **_: object) -> None:
        responses.enter_context(response)  # pooch leaves the connection open when a download stops early.
        if response.status_code in _TRY_LATER:
            raise requests.HTTPError(response=response)

    pooch.get_logger().setLevel("ERROR")
    downloader = pooch.HTTPDownloader(
        progressbar=_ProgressBar(on_fraction), chunk_size=2**16, timeout=_TIMEOUT_SECONDS, hooks={"response": receive}
    )
    with ExitStack() as responses:
        if remote.checksum is None:
            (folder / remote.name).unlink(missing_ok=True)
        return Path(pooch.retrieve(remote.url, remote.checksum, remote.name, folder, downloader=downloader))


def _pause(error: OSError, backoff: float | None) -> float | None:
    """Return the seconds until the next try, or None to give up."""
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    response = getattr(error, "response", None)
    if backoff is None or response is None or response.status_code not in _TRY_LATER:
        return None
    with suppress(InvalidHeader):
        backoff = max(backoff, Retry().parse_retry_after(response.headers.get("Retry-After", "0")))
    return backoff if backoff <= _LONGEST_WAIT_SECONDS else None


def _explained(error: OSError, folder: Path) -> tuple[str, str]:
    """Return the cause and the remedy."""
    import requests

    if (response := getattr(error, "response", None)) is not None:
        meaning = _TRY_LATER.get(response.status_code, response.reason)
        return f"the server answered {response.status_code}: {meaning}", "Try again later."
    if isinstance(error, requests.exceptions.SSLError) and "certificate" in str(error).lower():
        return (
            "the server's certificate could not be verified",
            "Check the clock, and behind a proxy set REQUESTS_CA_BUNDLE to its certificate.",
        )
    if not isinstance(error, requests.RequestException):
        return error.strerror or str(error), f"Check that {folder} can be written and has room."
    is_stalled = "timed out" in str(error)
    cause = f"nothing arrived for {_TIMEOUT_SECONDS:g} seconds" if is_stalled else "the connection failed or was cut"
    return cause, "Check the connection, then try again."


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
