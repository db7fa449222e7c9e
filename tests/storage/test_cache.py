import os

import numpy as np
import pytest

from faceviz.storage import cache, locations


@pytest.mark.parametrize(
    "array",
    [
        np.ones((3, 4)).T,
        np.arange(12)[::2],
        np.zeros((0, 3)),
        np.array(2.5),
        np.ones(2, [("a", "f4", (2, 2)), ("b", "?")]),
    ],
)
def test_any_array_reads_back(array):
    cache.write_entry(path := cache.entry_path("key"), array)
    np.testing.assert_array_equal(cache.read_entry(path), array, strict=True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-400] + bytes(400),
        lambda data: data[:300] + bytes(100) + data[400:],
        lambda data: data[:-8],
        lambda data: data.replace(b"<f8", b"<i8"),
    ],
)
def test_a_damaged_entry_is_made_again(damage):
    right = np.arange(100.0)
    cache.cached(lambda: right, "key")
    path = cache.entry_path("key")
    path.write_bytes(damage(path.read_bytes()))
    assert cache.read_entry(path) is None
    np.testing.assert_array_equal(cache.cached(lambda: right, "key"), right)
    np.testing.assert_array_equal(cache.read_entry(path), right)


def test_the_entries_that_were_used_longest_ago_go_first(monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 50_000)
    paths = [cache.entry_path(str(number)) for number in range(9)]
    for number, path in enumerate(paths):
        cache.write_entry(path, np.zeros(10_000, np.uint8))
        os.utime(path, (number, number))
        cache.read_entry(paths[0])
        assert cache.size() <= cache.MAX_BYTES
    assert [number for number, path in enumerate(paths) if path.exists()] == [0, 6, 7, 8]


def test_the_command_shows_the_size_and_clears_only_the_cache(home, faceviz_command):
    cache.write_entry(cache.entry_path("key"), np.zeros(250_000))
    (home / "models").mkdir()
    assert faceviz_command("cache").out == f"{locations.cache_folder()}: 2.0 MB, of at most 10.0 GB.\n"
    assert faceviz_command("cache", "--clear").out.startswith("Cleared 2.0 MB.")
    assert sorted(path.name for path in home.rglob("*")) == ["cache", "models"]
