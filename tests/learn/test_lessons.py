"""Every step of every built-in lesson is played. What its text claims is in claims/, under the step's title."""

import importlib
import re

import numpy as np
import pytest

from faceviz.gui import style
from faceviz.learn.format.parsing import built_in_lesson
from faceviz.storage.lesson_files import built_in_files
from tests.learn.player import Player


def check_drawn(student, title):
    """No plot is blank inside its frame, and no chart's title is shortened."""
    assert student.page.stage.views, title
    for view in student.page.stage.views:
        plot = view.box.geometry().toRect().translated(view.graphics.pos()).adjusted(3, 3, -3, -3)
        pixels = student.pixels(view)[plot.top() : plot.bottom(), plot.left() : plot.right()]
        assert np.ptp(pixels, axis=(0, 1)).max() > 30, f"{title}: {view.chart.title!r} is blank"
        assert view.width_of(view.chart.title, style.BODY, bold=True) <= view.width() + 2, view.chart.title


@pytest.mark.parametrize("name", built_in_files())
def test_every_step_does_what_its_text_claims(student, name):
    lesson, claims = built_in_lesson(name), importlib.import_module(f"tests.learn.claims.{name.replace('-', '_')}")
    for place, step in enumerate(lesson.steps):
        play = Player(student, lesson, place)
        check_drawn(student, step.title)
        if step.formulas:
            student.page.formulas.repaint()
            assert min(student.page.formulas.sizes) >= 18, step.title
        getattr(claims, re.sub(r"[^a-z0-9]+", "_", step.title.lower()).strip("_"))(play)
        assert play.moves, f"{step.title}: no control was moved"
