"""A server on the loopback address that plays the download hosts."""

import hashlib
import http.server
import io
import json
import socket
import threading
import urllib.parse
import zipfile
from types import SimpleNamespace

from faceviz.storage.data_sets.london import LONDON_EXPRESSIONS, LONDON_VIEWS
from faceviz.storage.downloads import catalogue, fetching
from faceviz.storage.downloads.fetching import RemoteFile


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def sha256(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


class FakeHost(http.server.ThreadingHTTPServer):
    def __init__(self, monkeypatch):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.cut, self.requests = {}, set(), []
        self.busy, self.listed, self.pauses = [], None, []
        self.resumes, self.sent, self.challenged = False, 0, ""
        self.stalled, self.closing = set(), threading.Event()
        self._patch, self.connections = monkeypatch, []
        connect = socket.socket.connect

        def noted(client, address):
            self.connections.append(client)
            connect(client, address)

        monkeypatch.setattr(socket.socket, "connect", noted)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(catalogue, "FIGSHARE_FILES", f"{self.url}/files")
        monkeypatch.setattr(catalogue, "FIGSHARE_API_FILES", f"{self.url}/api")
        monkeypatch.setattr(fetching, "time", SimpleNamespace(sleep=self.pauses.append))
        monkeypatch.setattr(catalogue, "LONDON_LISTING", f"{self.url}/listing")
        monkeypatch.setattr(catalogue, "LONDON_SHA256", {})
        self.serve_detector(b"not served")
        self.serve_network(b"not served")
        self.serve_lfw(b"", b"")
        self.files.clear()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
        assert all(client.fileno() == -1 for client in self.connections), "A download left its connection open."

    def serve_detector(self, data):
        self._patch.setattr(catalogue, "DETECTOR", self._remote(catalogue.DETECTOR.name, data))

    def serve_network(self, data):
        self._patch.setattr(catalogue, "NETWORK", self._remote(catalogue.NETWORK.name, data))

    def serve_lfw(self, archive, pairs):
        files = self._remote("lfw-funneled.tgz", archive), self._remote("pairs.txt", pairs)
        self._patch.setattr(catalogue, "LFW_FILES", files)

    def serve_london(self, photo, people=("001",)):
        """`photo(person, yaw)` gives a file's bytes."""
        listed = []
        views = [(f"{e}_{view}", yaw) for e in LONDON_EXPRESSIONS for view, yaw in LONDON_VIEWS.items()]
        for code, (folder, yaw) in enumerate(views, 1):
            members = {f"{folder}/{person}_{code:02d}.jpg": photo(person, yaw) for person in people}
            data = self.files[f"/files/{code}"] = zipped({**members, f"__MACOSX/{folder}/._001.jpg": b"junk"})
            listed.append({"name": f"{folder}.zip", "id": code, "computed_md5": hashlib.md5(data).hexdigest()})
        self.listed = [{"name": f"{n}.csv", "id": 90 + n, "computed_md5": ""} for n in range(3)] + listed

    def _remote(self, name, data):
        self.files[f"/{name}"] = data
        return RemoteFile(name, f"{self.url}/{name}", sha256(data))


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        path, _, query = self.path.partition("?")
        data = self.server.files.get(path.replace("/api/", "/files/"))
        if self.server.challenged and path.startswith(self.server.challenged):
            self.send_response(202)
            self.send_header("x-amzn-waf-action", "challenge")
            self.end_headers()
            return
        if self.server.busy:
            status, retry_after = self.server.busy.pop(0)
            self.send_response(status)
            self.send_header("Retry-After", retry_after)
            self.end_headers()
            return
        if path == "/listing" and self.server.listed:  # Ten to a page, however many are asked for.
            page = int(urllib.parse.parse_qs(query).get("page", ["1"])[0])
            data = json.dumps(self.server.listed[10 * (page - 1) : 10 * page]).encode()
        if data is None:
            self.send_error(404)
            return
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if self.server.resumes else 0
        if start >= len(data) > 0:
            self.send_error(416)
            return
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(data) - start))
        self.end_headers()
        is_cut = path.replace("/api/", "/files/") in self.server.cut | self.server.stalled
        self.server.sent += len(body := data[start : start + len(data) // 2] if is_cut else data[start:])
        self.wfile.write(body)
        if self.path in self.server.stalled:
            self.server.closing.wait()

    def do_CONNECT(self):
        self.send_error(407)

    def log_message(self, *_):
        pass
