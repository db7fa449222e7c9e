"""Every step of every built-in lesson is played. What its text claims is in claims/, under the step's title."""

import importlib
import re

import pytest

from faceviz.learn.library import built_in_files, built_in_lesson
from tests.learn.player import Player


@pytest.mark.parametrize("name", built_in_files())
def test_every_step_does_what_its_text_claims(student, name):
    lesson, claims = built_in_lesson(name), importlib.import_module(f"tests.learn.claims.{name.replace('-', '_')}")
    for place, step in enumerate(lesson.steps):
        play = Player(student, lesson, place)
        getattr(claims, re.sub(r"[^a-z0-9]+", "_", step.title.lower()).strip("_"))(play)
        assert play.moves, f"{step.title}: no control was moved"
