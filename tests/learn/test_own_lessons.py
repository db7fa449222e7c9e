"""A teacher's own lesson: text, lists, pictures and photos, and the one file that they travel in."""

import io
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import ExifTags, Image
from PySide6.QtWidgets import QFileDialog

from faceviz import InputError
from faceviz.gui.pair.lesson_steps import StepDialog
from faceviz.learn.format import markup
from faceviz.learn.format.authoring import PairView, add_step
from faceviz.learn.format.outline import as_text
from faceviz.learn.format.parsing import parse_lesson
from faceviz.learn.library import read_lesson
from faceviz.storage import lesson_files
from faceviz.storage.models.files import load_model, save_model
from faceviz.storage.photos.photo import photo_from_array, read_photo
from faceviz.workflows.pair.subjects import find_subject
from tests.pairs import compare_subjects

HEAD = "faceviz lesson 2\ntitle: T\n# One\n"
LIST = "Today:\n- one\n  and more\n  * inner\n1. first\n1. second\n\nThe end."


def written(folder, text):
    folder.mkdir(exist_ok=True)
    (path := folder / "week.lesson").write_text(text, "utf-8")
    return path


def view_of(heads, **more):
    photos = [
        (role, find_subject(read_photo(path))) for role, path in (("gallery", heads.front), ("probe", heads.turned))
    ]
    return PairView("compare", {}, photos, **more)


def add_in_the_window(user, title, caption):
    user.do(user.page.add_to_lesson)
    dialog = next(each for each in user.page.findChildren(StepDialog) if each.isVisible())
    dialog.title.setText(title)
    dialog.caption.setPlainText(caption)
    dialog.accept()
    user.wait()


def test_a_lesson_made_in_the_window_has_the_same_numbers_elsewhere(student, heads, tmp_path, monkeypatch):
    (teacher := tmp_path / "teacher").mkdir()
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "Hidden camera"
    exif[ExifTags.Base.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    for path in (heads.front, heads.turned):
        Image.open(path).resize((1100, 1100)).save(teacher / f"private-{path.stem}.jpg", exif=exif)
    student.window.show_page("compare")
    student.open(*sorted(teacher.iterdir()))
    pair = student.controller
    pair.set_points("probe", tuple((x + 3.25, y) for x, y in pair.pair.probe.face.points), None)
    pair.set_yaw("probe", 55.0, None)
    pair.mask(range(30), True)
    pair.choose_model("rendered")
    student.wait()
    pair.choose_preset("tuned")
    student.wait()
    scores, system, made = student.scores(), pair.mapped_method, pair.pair
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(teacher / "week"), ""))
    student.page.enlargement.toggle(student.page.maps[1].parent().parent())
    add_in_the_window(student, "Turned", "It costs $5.\nnote: @home")
    student.window.show_page("joint-bayes")
    add_in_the_window(student, "Jointly", "")
    assert student.window.pages["learn"].controller.step.title == "Jointly"

    (tmp_path / "student").mkdir()
    path = shutil.move(teacher / "week.lesson", tmp_path / "student" / "a.lesson")
    shutil.rmtree(teacher)
    monkeypatch.setenv("FACEVIZ_HOME", str(tmp_path / "empty"))
    monkeypatch.setenv("FACEVIZ_DETECTOR", str(tmp_path / "no finder is needed.onnx"))
    pair.start_from(type(made)())
    student.drop(student.page, path)
    learn = student.page.controller
    assert (student.window.page_key, learn.step.title, learn.values["map"]) == ("learn", "Turned", "delta")
    assert [learn.frame.outcome.numbers[key] for key in ("gm", "am", "wiam")] == [
        scores[key] for key in ("gm", "am", "wiam")
    ]
    assert student.page.words.toPlainText().startswith("It costs $5.\nnote: @home")
    assert np.ptp(student.pixels(student.page.stage), axis=2).max() > 100
    assert learn.lesson.steps[1].run({}).numbers["score"] == pytest.approx(scores[system], abs=1e-9)

    contents = learn.lesson.files.contents.values()
    assert len(contents) == 2
    assert not any(Image.open(io.BytesIO(each)).getexif() or b"Hidden" in each for each in contents)
    assert "private" not in path.read_text("utf-8").partition('"contents"')[0]

    student.window.workspace.save(tmp_path / "w.faceviz")
    path.unlink()
    student.window.workspace.start_anew()
    student.wait()
    student.window.workspace_actions.open_path(tmp_path / "w.faceviz", may_ask=False)
    student.wait()
    student.do(student.page.commands.compare)
    assert (student.window.page_key, student.scores()) == ("compare", scores)


def test_text_alone_fills_the_page_and_its_lists_have_bullets(student):
    page = student.page
    page.controller.go_to(parse_lesson(HEAD + LIST + "\n# Two\ndemo: averages", "a"), 0)
    student.wait()
    assert page.words.toPlainText().split() == "Today: • one and more – inner 1. first 2. second The end.".split()  # noqa: SIM905
    assert page.words.width() > 0.7 * page.width() and not page.stage.isVisible()
    student.do(page.commands.next)
    assert page.words.width() < 0.35 * page.width() < page.stage.width()


def test_format_1_keeps_its_meaning(tmp_path, heads):
    text = "faceviz lesson 1\ntitle: T\n# One\ndemo: averages\nThree\n- two ![a](b.png)\n"
    (step,) = read_lesson(path := written(tmp_path, text)).steps
    assert (step.paragraphs, step.pictures) == (("Three - two ![a](b.png)",), ())
    with pytest.raises(InputError, match="change its first line"):
        add_step(path, view_of(heads), "Mine", "")
    assert path.read_text("utf-8") == text
    add_step(written(tmp_path, text.replace("- two ![a](b.png)", "")), view_of(heads), "Mine", "")
    assert [step.title for step in read_lesson(path).steps] == ["One", "Mine"]


@given(st.text(list("ab :#/\\@*$![]()-1."), min_size=1).map(lambda text: " ".join(text.split())).filter(bool))
@example("demo: averages")
@example("- ![a](b.png) *")
@example(lesson_files.DIVIDER)
def test_a_caption_reads_back_as_it_was_typed(caption):
    (step,) = parse_lesson(lesson_files.split(HEAD + as_text(caption), "a")[0], "a").steps
    ((bullet, _),) = step.bullets
    assert markup.plain(markup.rich_text(step.paragraphs[0], {})) == (caption.partition(" ")[2] if bullet else caption)


def test_a_copy_takes_the_folders_photos_and_pictures_along(faceviz_command, heads, tmp_path):
    steps = "![Plan](my%20plan.png)\n# Two\ngallery: front.png\nprobe: in/turned.png\nexercise: WIAM?\nanswer: wiam"
    path = written(folder := tmp_path / "teacher", HEAD + steps)
    (folder / "in").mkdir()
    shutil.copy(heads.front, folder), shutil.copy(heads.turned, folder / "in")
    plan = Image.new("RGBA", (40, 20))
    plan.putpixel((0, 0), (200, 0, 0, 255))
    plan.save(folder / "my plan.png")
    assert faceviz_command("lesson", "copy", path, "-o", tmp_path / "one.lesson").status == 0
    shutil.rmtree(folder)
    (key,) = json.loads(faceviz_command("lesson", "answers", tmp_path / "one.lesson", "--json").out)
    assert key["answer"] == compare_subjects(*dict(view_of(heads).photos).values()).scores["wiam"].score
    (chart,) = read_lesson(tmp_path / "one.lesson").steps[0].run({}).picture.parts
    assert (chart.title, chart.layers[0].pixels[0, :2].tolist()) == ("Plan", [[200, 0, 0], [255, 255, 255]])


def test_a_teachers_own_model_travels_without_its_provenance(heads, tmp_path):
    save_model(own := tmp_path / "own.npz", replace(load_model("photos").rules_alone, bands=()), {"from": "a folder"})
    view = view_of(heads, model=str(own))
    expected = compare_subjects(*dict(view.photos).values(), model=own).scores["wiam"].score
    add_step(tmp_path / "a.lesson", view, "", "")
    own.unlink()
    (step,) = read_lesson(tmp_path / "a.lesson").steps
    assert step.run({}).numbers["wiam"] == expected
    with np.load(step.pair.model()) as members:
        assert not any(b"a folder" in members[name].tobytes() for name in members)


@pytest.mark.parametrize("line", ["![a]({})", "gallery: {0}\nprobe: {0}"])
@pytest.mark.parametrize(
    "name", ["../outside.png", "ABSOLUTE", "link.png", "https://example.invalid/a.png", "none.png"]
)
def test_only_the_lessons_own_folder_is_read(tmp_path, heads, line, name):
    outside = shutil.copy(heads.front, tmp_path / "outside.png")
    path = written(tmp_path / "lesson", HEAD + line.format(outside if name == "ABSOLUTE" else name))
    (path.parent / "link.png").symlink_to(outside)
    with pytest.raises(InputError, match=r"week.lesson: line 4: .* is not in the lesson's folder"):
        read_lesson(path)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEAD + "gallery: a.png", "needs probe:"),
        (HEAD + "demo: compare", "Add gallery: and probe:"),
        (HEAD + "![](a.png)" * 5, "four pictures"),
        (HEAD + "gallery: blank.png\nprobe: blank.png", "no face was found"),
        (HEAD + "![](week.lesson)", "is not an image"),
        (HEAD.replace("2", "1") + "probe: a.png", "new in format 2"),
        (f"{HEAD}\n{lesson_files.DIVIDER}\n{{", "attached files are damaged"),
    ],
    ids=lambda value: value[-16:],
)
def test_a_mistake_names_the_file_and_the_remedy(tmp_path, heads, text, words):
    shutil.copy(heads.blank, tmp_path)
    with pytest.raises(InputError, match=f"week.lesson: .*{words}"):
        read_lesson(written(tmp_path, text))


def test_a_lesson_that_would_be_too_large_stays_as_it_is(tmp_path, heads, monkeypatch):
    view, path = view_of(heads), tmp_path / "a.lesson"
    add_step(path, view, "One", "")
    before = path.read_bytes()
    monkeypatch.setattr(lesson_files, "LARGEST_FILE", len(before))
    noise = photo_from_array(np.random.default_rng(0).integers(0, 256, (64, 64, 3)), "noise")
    with pytest.raises(InputError, match="cannot take over"):
        add_step(
            path, replace(view, photos=[(role, replace(each, photo=noise)) for role, each in view.photos]), "Two", ""
        )
    assert path.read_bytes() == before
    path.write_bytes(before + b"\n")
    with pytest.raises(InputError, match="cannot take over"):
        read_lesson(path)
