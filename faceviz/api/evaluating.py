"""`faceviz.evaluate`."""

import os
from collections.abc import Mapping
from typing import Any

from faceviz.api.arguments import as_path, as_settings, check_jobs
from faceviz.api.models import ModelLike, stored
from faceviz.api.notices import warn_caller
from faceviz.api.studies import StudyResult
from faceviz.errors import InputError
from faceviz.pools.tasks import working_with
from faceviz.progress_bar import progress_bar
from faceviz.workflows.own_rule import RuleFunction, own_rules
from faceviz.workflows.study.analyse.summary import summarise
from faceviz.workflows.study.run.evaluate import evaluate as run_study
from faceviz.workflows.study.run.own_rules import with_own_rules
from faceviz.workflows.study.settings import Study


def evaluate(
    dataset: str | os.PathLike[str],
    *,
    rules: Mapping[str, RuleFunction] | None = None,
    model: ModelLike | None = None,
    labels: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> StudyResult:
    """Measure every method's error against pose. The keywords are `faceviz evaluate pose`'s options.

    `rules` maps names to functions of `p`, whose `log_client`, `log_world_gallery`, `log_world_probe`, `posterior`
    and `delta` are (trials, patches). Each returns scores (trials,) that are high for the same person.
    """
    if not isinstance(rules, Mapping | None):
        raise InputError(f"rules: is a {type(rules).__name__}. Give a dict, as in rules={{'mine': my_rule}}.")
    check_jobs(jobs)
    checked = own_rules(rules or {})
    study = Study(
        as_path(dataset, "dataset"),
        companion=None if labels is None else as_path(labels, "labels"),
        settings=as_settings(settings, "evaluate"),
        model=None if model is None else stored(model),
    )
    with working_with(jobs, scheduler), progress_bar() as progress:
        evaluation = with_own_rules(run_study(study, progress=progress), checked, progress)
        summary = summarise(evaluation, progress)
    warn_caller(evaluation.warnings, evaluation.faces.skipped if evaluation.faces else ())
    return StudyResult(evaluation, summary)
