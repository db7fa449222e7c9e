from faceviz.learn.library import lesson_number, load_lesson
from faceviz.storage.lesson_files import built_in_files


def test_lessons_count_from_zero_and_keep_their_numbers(faceviz_command):
    assert [lesson_number(name) for name in built_in_files()] == list(range(14))
    names = [load_lesson(number).name for number in ("0", "1", "3", "10", "11")]
    assert names == ["same-person", "bag-of-patches", "overlap", "where-it-fails", "fisher-vectors"]
    assert faceviz_command("lesson", "list").out.splitlines()[3].split()[:2] == ["3", "overlap"]


def test_learn_opens_on_lesson_0_and_a_workspace_on_its_own(student):
    page = student.page
    assert page.controller.lesson is load_lesson("0")
    assert page.commands.lessons["overlap"].text() == "3. Overlapping distributions"
    page.restore_view({"lesson": "bag-of-patches", "step": 2})
    student.wait()
    assert (page.controller.lesson, page.controller.step.title) == (load_lesson("1"), "Rebuild the face")
