import errno
import io
import re
import socket
import ssl
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

from faceviz import InputError
from faceviz.errors import Cancelled
from faceviz.storage import locations
from faceviz.storage.data_sets import london as london_set
from faceviz.storage.downloads import archives, catalogue, fetching
from faceviz.storage.downloads.catalogue import DOWNLOADS
from tests.fake_host import zipped

NETWORK = b"a network" * 20_000


def quiet(doing, fraction):
    pass


def files_under(folder, pattern="*"):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob(pattern) if path.is_file())


def test_the_detector_is_fetched_once_and_mended_if_damaged(server, faceviz_command):
    server.serve_detector(NETWORK)
    assert "not installed" in faceviz_command("data", "list").out.splitlines()[0]
    for _ in range(2):
        assert faceviz_command("data", "get", "detector").out.strip() == str(locations.detector_path())
    assert len(server.requests) == 1
    assert "installed at" in faceviz_command("data", "list").out.splitlines()[0]
    locations.detector_path().write_bytes(b"damaged")
    faceviz_command("data", "get", "detector")
    assert locations.detector_path().read_bytes() == NETWORK


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (lambda server, path: server.files.update({path: b"<html>log in</html>"}), "does not match its checksum"),
        (lambda server, path: server.cut.add(path), "was cut"),
        (lambda server, path: server.files.clear(), "answered 404"),
    ],
)
def test_a_failed_download_says_why_and_installs_nothing(server, home, faceviz_command, mishap, cause):
    server.serve_detector(NETWORK)
    mishap(server, f"/{catalogue.DETECTOR.name}")
    result = faceviz_command("data", "get", "detector")
    assert result.status == 2
    assert cause in result.err
    assert f"from a browser as {locations.detector_path()}" in result.err
    assert files_under(home, "[!.]*") == []


def test_a_stalled_download_gives_up_and_the_next_try_works(server, home, monkeypatch):
    server.serve_detector(NETWORK)
    server.stalled.add(f"/{catalogue.DETECTOR.name}")
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"nothing arrived for 0\.2 seconds"):
        patch.setattr(fetching, "_TIMEOUT_SECONDS", 0.2)
        DOWNLOADS["detector"].install(quiet)
    assert files_under(home, "[!.]*") == []
    server.stalled.clear()
    assert DOWNLOADS["detector"].install(quiet).read_bytes() == NETWORK


@pytest.mark.parametrize("what", DOWNLOADS)
def test_without_a_network_nothing_is_installed(server, home, faceviz_command, monkeypatch, what):
    def unreachable(*_):
        raise OSError(errno.ENETUNREACH, "Network is unreachable")

    monkeypatch.setattr(socket.socket, "connect", unreachable)
    result = faceviz_command("data", "get", what)
    assert (result.status, server.requests, files_under(home)) == (2, [], [])
    assert "Check the connection" in result.err
    assert not DOWNLOADS[what].is_installed


def test_a_set_that_fails_while_it_unpacks_is_not_installed(server, home):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for number in range(200):
            archive.addfile(tarfile.TarInfo(f"A_B/A_B_{number}.jpg"))
    server.serve_lfw(buffer.getvalue()[:-400], b"10 300")
    with pytest.raises(InputError, match="not an intact archive"):
        DOWNLOADS["lfw"].install(quiet)
    assert list((home / "data").iterdir()) == []


def test_a_cancelled_download_installs_nothing(server, home):
    def cancel(doing, fraction):
        raise Cancelled

    server.serve_detector(NETWORK)
    with pytest.raises(Cancelled):
        DOWNLOADS["detector"].install(cancel)
    assert files_under(home, "[!.]*") == []


def test_london_goes_on_where_it_was_cut_and_appears_only_when_whole(server, home):
    server.serve_london(lambda person, yaw: f"{person} at {yaw}".encode())
    server.cut.add("/files/7")
    with pytest.raises(InputError, match="smiling_left_3quarter"):
        DOWNLOADS["london"].install(quiet)
    assert not DOWNLOADS["london"].is_installed
    server.cut.clear()
    shots = london_set.london(DOWNLOADS["london"].install(quiet))
    assert server.requests.count("/files/1") == 1
    assert [shot.path.read_text() for shot in shots] == [f"001 at {yaw}.0" for yaw in (-90, -45, 0, 45, 90)] * 2
    assert len(files_under(home)) == 10


def test_a_pinned_checksum_outranks_the_listing(server):
    server.serve_london(lambda person, yaw: b"photo")
    catalogue.LONDON_SHA256["neutral_front.zip"] = "0" * 64
    with pytest.raises(InputError, match=r"neutral_front\.zip.*checksum"):
        DOWNLOADS["london"].install(quiet)


def test_an_unexpected_listing_is_reported(server):
    server.files["/listing"] = b"<html>"
    with pytest.raises(InputError, match="does not list"):
        DOWNLOADS["london"].install(quiet)


def test_lfw_unpacks_to_a_folder_per_person_and_links_stay_in_the_archive(server):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        photo, link = tarfile.TarInfo("lfw_funneled/A_B/A_B_0001.jpg"), tarfile.TarInfo("lfw_funneled/A_B/link.jpg")
        photo.size, link.type, link.linkname = 5, tarfile.SYMTYPE, "../../elsewhere"
        archive.addfile(photo, io.BytesIO(b"photo"))
        archive.addfile(link)
    server.serve_lfw(buffer.getvalue(), b"10 300")
    assert files_under(DOWNLOADS["lfw"].install(quiet)) == ["A_B/A_B_0001.jpg", "pairs.txt"]


@pytest.mark.parametrize("suffix", [".zip", ".tgz"])
def test_archive_members_cannot_land_outside_their_folder(tmp_path, suffix):
    names = ["../up.jpg", "../../set/a.jpg", "set/..\\b.jpg", "set/../../c.jpg", f"{tmp_path}/whole/d.jpg", "C:/e.jpg"]
    path = tmp_path / f"a{suffix}"
    if suffix == ".zip":
        path.write_bytes(zipped(dict.fromkeys(names, b"")))
    else:
        with tarfile.open(path, "w:gz") as archive:
            link = tarfile.TarInfo("set")
            link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
            for member in (link, *map(tarfile.TarInfo, names)):
                archive.addfile(member)
    archives.unpack_photos(path, tmp_path / "x" / "y")
    assert files_under(tmp_path) == [path.name, "x/y/set/a.jpg", "x/y/whole/d.jpg"]


def test_a_busy_host_is_tried_again_with_backoff_and_as_late_as_it_asks(server):
    server.serve_detector(NETWORK)
    server.busy += [(202, "soon"), (429, "7"), (502, "0")]
    assert DOWNLOADS["detector"].install(quiet).read_bytes() == NETWORK
    assert sum(server.pauses) == pytest.approx(1 + 7 + 4)


@pytest.mark.parametrize(("answers", "said"), [([(202, "0")] * 6, "still preparing"), ([(429, "3600")], "too many")])
def test_a_host_that_stays_busy_is_given_up(server, answers, said):
    server.serve_detector(NETWORK)
    server.busy += answers
    with pytest.raises(InputError, match=said):
        DOWNLOADS["detector"].install(quiet)


def test_a_cut_download_goes_on_where_it_stopped_also_after_a_cancel(server, home):
    def cancel_halfway(_doing, fraction):
        if fraction > 0.2:
            raise Cancelled

    server.serve_detector(NETWORK)
    server.resumes = True
    with pytest.raises(Cancelled):
        DOWNLOADS["detector"].install(cancel_halfway)
    server.sent = 0
    server.cut.add(f"/{catalogue.DETECTOR.name}")
    assert DOWNLOADS["detector"].install(quiet).read_bytes() == NETWORK
    assert (len(server.requests), len(files_under(home))) == (3, 1) and server.sent < 0.9 * len(NETWORK)


@pytest.mark.parametrize("left", [b"of another file", NETWORK, NETWORK + b"and more"], ids=len)
def test_whatever_an_earlier_try_left_the_file_is_right(server, left):
    server.serve_detector(NETWORK)
    server.resumes, path = True, locations.detector_path()
    path.parent.mkdir()
    path.with_name(f".{path.name}.part").write_bytes(left)
    assert DOWNLOADS["detector"].install(quiet).read_bytes() == NETWORK


@pytest.mark.parametrize(("status", "remedy"), [(403, "another network"), (404, "Upgrade faceviz"), (407, "USER:PASS")])
def test_a_refusal_is_not_tried_again_and_names_its_remedy(server, status, remedy):
    server.busy += [(status, "0")]
    with pytest.raises(InputError, match=remedy) as refusal:
        DOWNLOADS["detector"].install(quiet)
    assert len(server.requests) == 1 and "later" not in str(refusal.value)


def test_a_challenge_for_browsers_leads_to_the_other_address_or_is_named(server):
    server.serve_london(lambda person, yaw: b"photo")
    server.challenged = ("/files/", "/api/")
    with pytest.raises(InputError, match="only browsers"):
        DOWNLOADS["london"].install(quiet)
    server.challenged = "/files/"
    assert len(london_set.london(DOWNLOADS["london"].install(quiet))) == 10 and not server.pauses


@pytest.mark.parametrize("bundle", ["missing.pem", "empty.pem", None])
def test_a_bad_bundle_of_certificates_and_a_proxys_login_are_named(server, monkeypatch, tmp_path, bundle):
    monkeypatch.setattr(catalogue, "DETECTOR", replace(catalogue.DETECTOR, url=server.url.replace("http", "https")))
    (tmp_path / "empty.pem").write_text("no certificate")
    if bundle:
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / bundle))
    else:
        for name, value in (("https_proxy", server.url), ("no_proxy", ""), ("NO_PROXY", "")):
            monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match="trusted certificates is missing" if bundle else "proxy wants a login"):
        DOWNLOADS["detector"].install(quiet)


@pytest.mark.parametrize("place", ["{0}/{0}", "5047666/{0}", "5047666/{0}/{0}"])
def test_london_is_found_where_unpacking_by_hand_puts_it(server, place):
    server.serve_london(lambda person, yaw: b"photo")
    root = DOWNLOADS["london"].install(quiet)
    for view in list(root.iterdir()):
        aside, deeper = view.rename(root.with_name("aside")), root / place.format(view.name)
        deeper.parent.mkdir(parents=True, exist_ok=True)
        aside.rename(deeper)
    assert DOWNLOADS["london"].is_installed and len(london_set.london(root)) == 10


def test_a_certificate_failure_is_not_blamed_on_the_connection(server, monkeypatch):
    def distrust(*_, **__):
        raise ssl.SSLCertVerificationError(1, "certificate verify failed: self-signed certificate")

    monkeypatch.setattr(ssl.SSLContext, "wrap_socket", distrust)
    monkeypatch.setattr(catalogue, "DETECTOR", replace(catalogue.DETECTOR, url=server.url.replace("http", "https")))
    with pytest.raises(InputError, match=r"certificate could not be verified.*REQUESTS_CA_BUNDLE"):
        DOWNLOADS["detector"].install(quiet)


def test_a_file_that_was_fetched_by_hand_is_used(server, home):
    server.serve_london(lambda person, yaw: b"photo")
    archive = server.files.pop("/files/1")
    with pytest.raises(InputError) as refusal:
        DOWNLOADS["london"].install(quiet)
    Path(re.search(r"from a browser as (.*), and", str(refusal.value))[1]).write_bytes(archive)
    assert len(london_set.london(DOWNLOADS["london"].install(quiet))) == 10


def test_an_empty_or_half_unpacked_folder_is_not_installed_and_is_completed(server):
    server.serve_london(lambda person, yaw: b"photo", ("001", "002"))
    london = locations.london_path()
    for folder in (london, locations.lfw_path()):
        folder.mkdir(parents=True)
    assert not (DOWNLOADS["london"].is_installed or DOWNLOADS["lfw"].is_installed)
    (london / "notes.txt").write_text("mine")
    first, second, *_ = (shot.path for shot in london_set.london(DOWNLOADS["london"].install(quiet)))
    first.unlink()
    second.write_bytes(b"ph")
    assert not DOWNLOADS["london"].is_installed
    DOWNLOADS["london"].install(quiet)
    assert [path.read_text() for path in (first, second, london / "notes.txt")] == ["photo", "photo", "mine"]
