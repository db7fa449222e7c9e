"""Ways to spoil a valid file. Each takes a `random.Random` and the file's bytes."""

import copy
import io
import json
import re
import zipfile

import numpy as np

WORDS = [
    *(
        "",
        " ",
        "\n",
        "\r",
        "\t",
        ",",
        ";",
        "|",
        '"',
        "'",
        "#",
        "\\",
        "/",
        "..",
        "\0",
        "\ufeff",
        "\u2028",
        "é",
        "٣",
        "²",
    ),
    *(
        "nan",
        "inf",
        "-1",
        "0",
        "1",
        "1e308",
        "-1e308",
        "1e999",
        "1e-320",
        "1,5",
        "1_0",
        "9" * 400,
        "9" * 5000,
        "x" * 300,
    ),
    *("$", "$$", "{", "}", "^", "_", "*", "@", "%", "=", ":", "\\frac", "{" * 2000, "<b>", "score", "person", "path"),
]
VALUES = [
    *(
        None,
        True,
        False,
        0,
        1,
        -1,
        2,
        7,
        512,
        0.5,
        -0.0,
        1e-300,
        1e29,
        1e300,
        10**6,
        10**400,
        float("nan"),
        float("inf"),
    ),
    *("", "text", "1", "\0", "\ud800", "../up", "photos", "x" * 5000, [], {}, [[]], [1, 2], ["a"], {"a": 1}, "DEEP"),
]
_DEPTHS = (30, 900, 5000)


def spoil_bytes(random, data):
    data = bytearray(data)
    for _ in range(random.choice((1, 1, 2, 8))):
        start = random.randrange(len(data) + 1)
        end = start + random.choice((1, 1, 4, 40))
        data[start:end] = random.choice(
            [b"", random.randbytes(end - start), b"\xff" * (end - start), bytes(end - start), data[start:end] * 2]
        )
    return bytes(data[: random.randrange(len(data) + 1)] if random.random() < 0.1 else data)


def spoil_text(random, data):
    if random.random() < 0.15:
        return spoil_bytes(random, data)
    parts = re.findall(r"[\w.-]+|.", data.decode(), re.S) if random.random() < 0.8 else data.decode().splitlines(True)
    for _ in range(random.choice((1, 1, 2, 5))):
        at, other = random.randrange(len(parts)), random.choice([random.choice(WORDS), random.choice(parts)])
        parts[at] = random.choice(["", other, other, parts[at] + other])
    return "".join(parts).encode(random.choice(["utf-8"] * 8 + ["utf-16", "cp1252"]), "replace")


def spoil_json(random, data):
    """It stays JSON, but for NaN."""
    content = json.loads(data)
    for _ in range(random.choice((1, 1, 1, 2))):
        holder, key = random.choice(random.choice(_places(content)))
        old = holder[key]
        options = [random.choice(VALUES), random.choice(VALUES), [old], "GONE"]
        if type(old) in (int, float) and abs(old) < 1e9:
            options += [-old, old + 1, old * 16, old / 1000]
        holder[key] = copy.deepcopy(random.choice(options))
        if holder[key] == "GONE":
            del holder[key]
    depth = random.choice(_DEPTHS)
    return json.dumps(content).replace('"DEEP"', "[" * depth + "]" * depth).encode()


def spoil_arrays(random, data):
    """An `.npz` stays one."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = "manifest.npy" if "manifest.npy" in members and random.random() < 0.5 else random.choice(list(members))
    if random.random() < 0.05:
        del members[name]
    else:
        members[name] = spoil_npy(random, members[name], name == "manifest.npy")
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return file.getvalue()


def spoil_npy(random, data, is_json=False):
    if random.random() < 0.1:
        return spoil_bytes(random, data[:128]) + data[128:]
    array, file = np.load(io.BytesIO(data)), io.BytesIO()
    np.save(file, np.frombuffer(spoil_json(random, array.tobytes()), np.uint8) if is_json else _spoilt(random, array))
    return file.getvalue()


def _spoilt(random, array):
    changes = [array[:0], array[:1], array[1:], array[..., :1], array[..., 1:], array[None], array.T, array.ravel()[0]]
    changes += [np.concatenate([array, array]), np.zeros(array.shape, [("a", "f4")]), array.astype(object)]
    if array.dtype.kind not in "uif" or random.random() < 0.4:
        return random.choice(changes)
    with np.errstate(all="ignore"):
        if random.random() < 0.3:
            return array.astype(random.choice([bool, "i1", "u8", "f2", ">f8", np.longdouble, complex, "U3"]))
        array = array.astype(float)
        where = random.choice([slice(None), random.randrange(array.size)])
        array.flat[where] = random.choice([0, -1, 1e-300, 1e-23, 9e3, 1e11, 1e29, -1e29, 1e300, np.nan, np.inf])
    return array


def _places(content):
    """Every (container, key), grouped by the names that lead to it, so that a long list counts no more than a flag."""
    groups, pending = {}, [((), content)]
    while pending:
        names, holder = pending.pop()
        for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
            path = names if "counts" in names else (*names, key if isinstance(key, str) else "")
            groups.setdefault(path, []).append((holder, key))
            if isinstance(holder[key], dict | list):
                pending.append((path, holder[key]))
    return list(groups.values())
