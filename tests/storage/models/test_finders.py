import shutil

import numpy as np
import pytest

from faceviz.engine.faces.finding.builtin import BuiltinFinder
from faceviz.engine.faces.finding.yunet import YuNetFinder
from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.array_files import read_arrays
from faceviz.storage.models.face_finders import load_builtin_finder, load_finder, load_yunet


def install(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    return target


def test_a_new_user_gets_the_builtin_finder_and_it_is_loaded_once():
    assert isinstance(load_finder(), BuiltinFinder)
    assert load_finder() is load_builtin_finder()


def test_a_download_takes_over_unless_the_variable_says_builtin(yunet_path, monkeypatch):
    assert isinstance(load_finder(), BuiltinFinder)
    install(yunet_path, locations.detector_path())
    assert isinstance(load_finder(), YuNetFinder)
    assert load_finder() is load_finder()
    monkeypatch.setenv("FACEVIZ_DETECTOR", "builtin")
    assert isinstance(load_finder(), BuiltinFinder)
    monkeypatch.setenv("FACEVIZ_DETECTOR", "")
    assert isinstance(load_finder(), YuNetFinder)


def test_the_variable_may_name_a_path_in_any_script(yunet_path, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("FACEVIZ_DETECTOR", str(install(yunet_path, tmp_path / "visagé 顔" / "net.bin")))
    assert isinstance(load_finder(), YuNetFinder)
    assert load_finder().find(np.zeros((90, 70), np.uint8)) == []
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["absent.onnx", "."])
def test_an_unreadable_detector_is_named_with_the_remedy(name, tmp_path, monkeypatch):
    monkeypatch.setenv("FACEVIZ_DETECTOR", str(tmp_path / name))
    with pytest.raises(InputError, match=r"cannot be read.*faceviz data get detector") as caught:
        load_finder()
    assert str(tmp_path / name) in str(caught.value)


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", bytes(5000)], ids=len)
def test_a_file_that_is_no_detector_is_refused_quietly(content, capfd):
    locations.detector_path().parent.mkdir(parents=True)
    locations.detector_path().write_bytes(content)
    with pytest.raises(InputError, match=r"2023mar\.onnx: is damaged.*faceviz data get detector"):
        load_finder()
    assert capfd.readouterr() == ("", "")


def test_a_changed_file_is_read_again(yunet_path, tmp_path, capfd):
    path = install(yunet_path, tmp_path / "net.onnx")
    load_yunet(path)
    path.write_bytes(yunet_path.read_bytes()[:100_000])
    with pytest.raises(InputError, match="damaged"):
        load_yunet(path)
    assert isinstance(load_yunet(install(yunet_path, path)), YuNetFinder)
    assert capfd.readouterr() == ("", "")


def test_the_shipped_file_is_small_and_half_precision():
    path = locations.resource("models", "finder.npz")
    arrays = read_arrays(path, "faceviz-finder", 1)[1]
    assert path.stat().st_size < 5 * 2**20
    assert all(array.dtype == np.float16 and np.isfinite(array).all() for array in arrays.values())
