import io
import tarfile

import pytest

from faceviz import InputError
from faceviz.errors import Cancelled
from faceviz.storage import archives, catalogue, locations, public_sets
from faceviz.storage.catalogue import DOWNLOADS
from tests.fake_host import zipped

NETWORK = b"a network" * 20_000


def quiet(doing, fraction):
    pass


def files_under(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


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
def test_a_failed_download_says_why_and_leaves_nothing(server, home, faceviz_command, mishap, cause):
    server.serve_detector(NETWORK)
    mishap(server, f"/{catalogue.DETECTOR.name}")
    result = faceviz_command("data", "get", "detector")
    assert result.status == 2
    assert cause in result.err
    assert files_under(home) == []


def test_a_cancelled_download_leaves_nothing(server, home):
    def cancel(doing, fraction):
        raise Cancelled

    server.serve_detector(NETWORK)
    with pytest.raises(Cancelled):
        DOWNLOADS["detector"].install(cancel)
    assert files_under(home) == []


def test_london_goes_on_where_it_was_cut_and_appears_only_when_whole(server, home):
    server.serve_london(lambda person, yaw: f"{person} at {yaw}".encode())
    server.cut.add("/files/7")
    with pytest.raises(InputError, match="smiling_left_3quarter"):
        DOWNLOADS["london"].install(quiet)
    assert not DOWNLOADS["london"].is_installed
    server.cut.clear()
    shots = public_sets.london(DOWNLOADS["london"].install(quiet))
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


def test_archive_members_cannot_land_outside_their_folder(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"../up.jpg": b"", "../../set/a.jpg": b"", "set/..\\b.jpg": b""}))
    archives.unpack_photos(tmp_path / "a.zip", tmp_path / "x" / "y")
    assert files_under(tmp_path) == ["a.zip", "x/y/set/a.jpg"]


def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 2**20)
    (tmp_path / "a.zip").write_bytes(zipped({"set/a.jpg": bytes(2**21)}))
    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        archives.unpack_photos(tmp_path / "a.zip", tmp_path / "x")
