"""Fetching one file, verified by its checksum. Nothing else in faceviz opens a connection."""

import hashlib
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from faceviz.errors import InputError
from faceviz.storage.atomic import require_writable

_TIMEOUT_SECONDS = 30
# What a host answers when it may well have the file a little later, and how long to wait if it does not say.
_TRY_LATER = {202: "it is still preparing the file", 429: "too many requests", 503: "it is unavailable for now"}
_TRY_LATER |= dict.fromkeys((408, 500, 502, 504), "it has a fault for now")
_BACKOFF_SECONDS = (1.0, 2.0, 4.0, 8.0, 16.0)
_TRIES_OF_A_BAD_LINE = 2
_LONGEST_WAIT_SECONDS = 120
_PARTIAL, _PAST_THE_END = 206, 416
_PROXY_WANTS_A_LOGIN = "the proxy wants a login", "Set HTTPS_PROXY to http://USER:PASSWORD@PROXY:PORT."
_REFUSALS = {
    **dict.fromkeys((401, 403, 451), "The host, or a firewall on the way, refuses programs. Try another network."),
    **dict.fromkeys((404, 410), "The file has moved, so waiting will not help. Upgrade faceviz."),
}


@dataclass(frozen=True)
class RemoteFile:
    """A file to download. `checksum` is `sha256:HEX` or `md5:HEX`, or None for a listing that may change.

    The `other_url` is tried if the host at `url` will not give the file.
    """

    name: str
    url: str
    checksum: str | None
    other_url: str = ""


class _Failure(NamedTuple):
    """Why a download failed, how many more `tries` it is worth, and how many seconds the host asks to `wait`."""

    cause: str
    remedy: str
    tries: int = 0
    wait: float = 0.0


def fetch(remote: RemoteFile, folder: Path, on_fraction: Callable[[float], None], by_hand: str = "") -> Path:
    """Download into `folder`, unless an intact copy is there. An interrupted download is resumed the next time."""
    path, part = folder / remote.name, folder / f".{remote.name}.part"
    by_hand = by_hand or f"Or save that address from a browser as {path}, and try again."
    urls, failures, most_bytes = [*filter(None, (remote.url, remote.other_url))], 0, 0
    while True:
        try:
            if remote.checksum and _matches(path, remote.checksum):
                return path
            require_writable(path)
            if remote.checksum is None:  # Two halves of a listing may not belong together.
                part.unlink(missing_ok=True)
            was_resumed = _receive(urls[0], part, on_fraction)
            if remote.checksum is None or _matches(part, remote.checksum):
                return part.replace(path)
            part.unlink()
            remedy = "Try again, or on another network if this one shows a login page."
            failure = _Failure("what arrived does not match its checksum, and was discarded", remedy, int(was_resumed))
        except OSError as error:
            failure = _diagnosis(error, folder)
            if urls[1:] and failures >= failure.tries and getattr(error, "response", None) is not None:
                urls, failures = urls[1:], 0
                continue
            with suppress(OSError):  # A download that gets further each time is worth going on with.
                if (size := part.stat().st_size) > most_bytes:
                    most_bytes, failures = size, 0
        if failures >= failure.tries or failure.wait > _LONGEST_WAIT_SECONDS:
            said = f"could not be downloaded from {remote.url} ({failure.cause}). {failure.remedy}"
            raise InputError(f"{remote.name}: {said} {by_hand}")
        for _ in range(math.ceil(10 * max(_BACKOFF_SECONDS[failures], failure.wait))):
            on_fraction(0.0)  # It may cancel.
            time.sleep(0.1)
        failures += 1


def _receive(url: str, part: Path, on_fraction: Callable[[float], None]) -> bool:
    """Add to `part` what it lacks. Returns whether some of it was there before."""
    import requests

    start = part.stat().st_size if part.exists() else 0
    # No compression, since it would change the byte offsets that resuming relies on.
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        if start and response.status_code == _PAST_THE_END:
            return True
        if response.status_code not in (200, _PARTIAL):
            raise requests.HTTPError(response=response)
        done = start = start if response.status_code == _PARTIAL else 0
        length = response.headers.get("Content-Length", "")
        total = start + int(length) if length.isdecimal() else math.inf
        part.parent.mkdir(parents=True, exist_ok=True)
        with part.open("ab" if start else "wb") as file:
            for chunk in response.iter_content(2**14):
                on_fraction(min(done / total, 1.0))
                done += file.write(chunk)
    return start > 0


def _matches(path: Path, checksum: str) -> bool:
    algorithm, _, expected = checksum.partition(":")
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False)).hexdigest() == expected


def _diagnosis(error: OSError, folder: Path) -> _Failure:
    import requests

    text = str(error).lower()
    if (response := getattr(error, "response", None)) is not None:
        return _answered(response)
    if isinstance(error, requests.exceptions.ProxyError):
        unreached = "the proxy could not be used", "Check the address in HTTPS_PROXY, or unset it."
        return _Failure(*(_PROXY_WANTS_A_LOGIN if "failed: 407" in text else unreached))
    if "ca certificate bundle" in text or "[x509" in text or "pem lib" in text:
        remedy = "Set REQUESTS_CA_BUNDLE (or CURL_CA_BUNDLE) to a PEM file of certificates, or unset it."
        return _Failure("the file of trusted certificates is missing or damaged", remedy)
    if isinstance(error, requests.exceptions.SSLError) and "certificate" in text:
        remedy = "Check the clock, and behind a proxy set REQUESTS_CA_BUNDLE to its certificate."
        return _Failure("the server's certificate could not be verified", remedy)
    if not isinstance(error, requests.RequestException):
        return _Failure(error.strerror or str(error), f"Check that {folder} can be written and has room.")
    remedy = "Check the connection, then try again: it goes on where it stopped."
    if "newconnectionerror" in text or "nameresolutionerror" in text:
        return _Failure("the host cannot be reached", remedy)
    cause = f"nothing arrived for {_TIMEOUT_SECONDS:g} seconds" if "timed out" in text else "the connection was cut"
    return _Failure(cause, remedy, _TRIES_OF_A_BAD_LINE)


def _answered(response: Any) -> _Failure:
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    status = response.status_code
    cause = f"the server answered {status}: {_TRY_LATER.get(status, response.reason)}"
    if "x-amzn-waf-action" in response.headers or "cf-mitigated" in response.headers:
        return _Failure("the host lets only browsers in from this network", "Try another network.")
    if status == 407:
        return _Failure(*_PROXY_WANTS_A_LOGIN)
    if status not in _TRY_LATER:
        return _Failure(cause, _REFUSALS.get(status, "Try again later."))
    wait = 0.0
    with suppress(InvalidHeader):
        wait = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    return _Failure(cause, "Try again later.", len(_BACKOFF_SECONDS), wait)
