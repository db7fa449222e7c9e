"""The lesson commands: list, answers, export, copy and demos."""

from pathlib import Path
from typing import Annotated

import typer

from faceviz.cli.terminal import JsonFlag, print_json, tell_warnings
from faceviz.errors import InputError

app = typer.Typer(help="List the lessons, compute their answers, print them, and start your own.", no_args_is_help=True)

LessonName = Annotated[
    str, typer.Argument(metavar="NAME", help="A built-in lesson's name or number, or a lesson file.")
]


@app.command("list")
def list_lessons(as_json: JsonFlag = False) -> None:
    """Show the built-in lessons, in teaching order."""
    from faceviz.learn.format.parsing import built_in_lesson
    from faceviz.learn.library import lesson_number
    from faceviz.storage.lesson_files import LECTURE, built_in_files

    titles = {name: built_in_lesson(name).title for name in built_in_files()}
    if as_json:
        print_json([{"name": name, "title": title, "number": lesson_number(name)} for name, title in titles.items()])
        return
    for name, title in titles.items():
        print(f"{lesson_number(name):2}  {name:{max(map(len, titles))}}  {title}")
    print(f"\nThe lecture {LECTURE} is a choice of their steps.")


@app.command()
def answers(name: LessonName, as_json: JsonFlag = False) -> None:
    """Check a lesson for mistakes, and compute the key to its exercises."""
    from faceviz.learn.exercises import answer_of
    from faceviz.learn.library import load_lesson

    lesson = load_lesson(name)
    for step in lesson.steps:
        if step.pair or step.pictures:
            step.run({})
    key = [(place, step, answer_of(lesson, step)) for place, step in enumerate(lesson.steps, 1) if step.exercise]
    if as_json:
        print_json(
            [
                {"step": place, "title": step.title, "question": answer.question, "answer": answer.value}
                | {"text": answer.text, "within": answer.within}
                for place, step, answer in key
            ]
        )
        return
    print(lesson.title if key else f"{lesson.title}: no mistakes, and no exercises.")
    for place, step, answer in key:
        margin = f" (within {answer.within:.2g})" if answer.within else ""
        print(f"\nStep {place}. {step.title}\n  {answer.question}\n  Answer: {answer.text}{margin}")


@app.command()
def export(
    name: LessonName, output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="A folder.")]
) -> None:
    """Write a lesson's slides.pdf, worksheet.pdf and key.pdf."""
    from faceviz.learn.library import load_lesson
    from faceviz.learn.printing.export import export_lesson

    written, warnings = export_lesson(load_lesson(name), output)
    tell_warnings(warnings)
    print(*written, sep="\n")


@app.command()
def copy(
    name: LessonName, output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="A new file.")]
) -> None:
    """Write a lesson and its photos to one file, to hand out or as the start of your own."""
    from faceviz.learn.library import load_lesson
    from faceviz.storage.lesson_files import joined, write_whole
    from faceviz.storage.outputs import check_outputs

    lesson = load_lesson(name)
    check_outputs([output], [Path(lesson.name)])
    if output.is_file():
        raise InputError(f"{output}: exists. Give a new name.")
    write_whole(output, joined(lesson.text, lesson.files))


@app.command()
def demos() -> None:
    """Show the demos that a lesson can use, with their controls and numbers."""
    from faceviz.learn.demos.own_pair import pair_demos
    from faceviz.learn.registry import all_demos

    for demo in (*all_demos().values(), *pair_demos(None).values()):
        print(f"{demo.name}: {demo.about}")
        for control in demo.controls:
            print(f"  control {control.name} ({control.label}): {control.reach}")
        for number in demo.numbers:
            print(f"  number  {number.name}: {number.meaning}")
        print()
