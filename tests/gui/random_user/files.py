"""What the random user has on disk: good and bad files of every kind that the window reads."""

import shutil
from types import SimpleNamespace

import numpy as np
from PIL import Image

from faceviz.engine.faces.face import POINT_NAMES
from faceviz.engine.heads.render import render_head
from faceviz.learn.format.parsing import built_in_lesson
from faceviz.storage.lesson_files import SUFFIX, built_in_files
from faceviz.storage.photos.photo import write_rendered
from faceviz.storage.tables.records import write_table


def write_files(folder, heads):
    def put(name, data):
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return folder / name

    random = np.random.default_rng(0)
    names = "front", "again", "turned", "other", "blank"
    photos = [shutil.copy(getattr(heads, name), folder / f"{name}.png") for name in names]
    side_by_side = np.hstack([np.asarray(Image.open(path)) for path in (heads.front, heads.other)])
    Image.fromarray(side_by_side).save(folder / "<b>two & $x$.jpg")
    Image.new("L", (3, 2)).save(folder / "speck.png")
    people = np.repeat(np.arange(24), 4)
    vectors = random.normal(size=(24, 6))[people] + 0.5 * random.normal(size=(96, 6))
    np.save(folder / "vectors.npy", vectors)
    scores = {name: "\n".join(map(str, random.normal(mean, 1, 150))) for name, mean in (("yes", 2), ("no", 0))}
    rows = [f"{label},{score}" for label, name in ((1, "yes"), (0, "no")) for score in scores[name].split()]
    lesson = built_in_lesson(next(iter(built_in_files()))).text
    tiny = _write_set(folder / "tiny")
    return SimpleNamespace(
        tiny=tiny,
        photos=[*photos, folder / "<b>two & $x$.jpg", folder / "speck.png"],
        studies=[
            [tiny],
            [tiny / "manifest.csv"],
            [folder / "vectors.npy"],
            [folder / "vectors.npy", put("labels.txt", "\n".join(f"p{person}" for person in people))],
            [put("scores.csv", "\n".join(["label,score", *rows]))],
            [put("genuine.txt", scores["yes"]), put("impostor.txt", scores["no"])],
        ],
        lessons=[put(f"own{SUFFIX}", lesson), put(f"cut{SUFFIX}", lesson[:200])],
        bad=[
            put("empty.png", ""),
            put("cut.png", heads.front.read_bytes()[:900]),
            put("noise.npz", random.bytes(999)),
            put("noise.faceviz", random.bytes(999)),
            put("header.csv", "path,person\n"),
            folder / "absent.jpg",
        ],
    )


def _write_set(folder):
    """Eight people at two poses, a photo with no face and a file that is no photo."""
    folder.mkdir()
    rows = []
    for person in range(8):
        for yaw in (0, 45):
            head, name = render_head(person, yaw, shot=yaw), f"p{person}_{yaw}.png"
            write_rendered(folder / name, head.image, head.face)
            rows.append([name, f"p{person}", yaw, *head.face.array.ravel().tolist()])
    Image.new("RGB", (120, 120), "grey").save(folder / "blank.png")
    (folder / "broken.png").write_text("not a photo")
    rows += [[name, "p2", 45, *[""] * 10] for name in ("blank.png", "broken.png")]
    columns = ["path", "person", "yaw", *(f"{name}_{axis}" for name in POINT_NAMES for axis in "xy")]
    write_table(folder / "manifest.csv", columns, rows)
    return folder
