"""A finished comparison as the files of a share, and back again with no fitting."""

import contextlib
import json
import logging
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from mllab import __version__
from mllab.api.comparison import Comparison, results_type
from mllab.api.links import BROKEN, SampleStudy
from mllab.api.results import Results
from mllab.api.samples import samples
from mllab.api.shown import OpenView, read_shown, shown
from mllab.core.errors import InputError
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.trial import Outcome, fingerprint
from mllab.engine.run import Run
from mllab.store.parts import (
    Files,
    from_parquet,
    read_with_arrays,
    storable,
    to_json,
    to_parquet,
    with_arrays,
)
from mllab.tables import read_table
from mllab.tasks.registry import task_named

log = logging.getLogger("mllab")


class Reopened(Comparison):
    """A comparison that ended earlier. Even its failed and cancelled models stay as they were."""

    def __init__(self, results: Results[Any]) -> None:
        self.table, self.study, self._results = results.table, results.study, results
        self.run = Run.finished(results.problem)

    def results(self) -> Any:
        return self._results

    def rank(self, rank_by: str | None, positive: Any = None) -> None:
        self._results = self._results.ranked(rank_by, positive)
        self.study = self._results.study


def pack(results: Results[Any], view: OpenView, with_data: bool) -> Files:
    files = shown(results, view, rows=with_data).files()
    if not with_data:
        return files
    table = results.table
    # The typed table, not the file: that may hold other sheets, and a later reader may read it otherwise.
    about = {
        name: getattr(table, name) for name in ("name", "kinds", "notes", "digest", "unusable", "schema")
    }
    study = {"release": __version__, "table": about, "choices": results.study.choices(), "view": view.state}
    planned = {id: _plain(outcomes) for id, outcomes in results.outcomes.items()}
    outcomes = {"plan": _plan(results), "planned": planned, "further": _further(results)}
    return files | {
        "study.json": to_json(study),
        "table.parquet": to_parquet(table.frame),
        **with_arrays("outcomes", outcomes),
    }


def _plain(outcomes: Sequence[Outcome]) -> list[list[Any]]:
    return [[outcome.status, outcome.reason, outcome.values, outcome.seconds] for outcome in outcomes]


def _further(results: Results[Any]) -> dict[str, Any]:
    """What the tabs have worked out, so that they too open with no fitting. Fitted models cannot be kept."""
    runs = {key: run.outcomes for key, run in list(results._runs.items())}
    return {
        key: _plain(outcomes)
        for key, outcomes in runs.items()
        if all(outcome.status == "ok" and storable(outcome.values) for outcome in outcomes)
    }


def _plan(results: Results[Any]) -> str:
    """Changes if the rows, or what is asked of them, do."""
    trials = results.task.plan(results.problem, results.study)
    asked = sorted(fingerprint(trial.entry.id, trial.function.__name__, trial.arguments) for trial in trials)
    return fingerprint(results.problem.rows.tolist(), asked)


def stored_table(files: Mapping[str, bytes]) -> Table:
    study = json.loads(files["study.json"])
    about = study["table"]
    if (
        study["release"] != __version__
    ):  # the same file may now read otherwise, so no fit may pass between them
        about["digest"] = fingerprint(about["digest"], study["release"])
    frame = from_parquet(files["table.parquet"])
    return Table(frame, **about, options={"kinds": about["kinds"]}, detected={"format": "dataframe"})


def stored_view(files: Mapping[str, bytes]) -> dict[str, Any]:
    return dict(json.loads(files["study.json"])["view"])


def reopen(files: Mapping[str, bytes], table: Table) -> Reopened | None:
    """None unless today's code makes of the stored outcomes just what the sharer saw."""
    seen, choices = read_shown(files), json.loads(files["study.json"])["choices"]
    stored = read_with_arrays("outcomes", files)
    try:
        task = task_named(seen.page)
        study = task.design(table, **choices)
        outcomes = {id: [Outcome(*one) for one in trials] for id, trials in stored["planned"].items()}
        results = results_type(task.id)(table, study, task.problem(table, study), outcomes)
        if _plan(results) != stored["plan"]:
            return None
        board = results.leaderboard[seen.leaderboard.columns]
        pd.testing.assert_frame_equal(board, seen.leaderboard, check_dtype=False, rtol=1e-6, atol=0)
    except Exception:  # a later release can fail on old outcomes in any way
        log.info("a share is shown as it was saved", exc_info=True)
        return None
    for key, further in stored["further"].items():
        results._runs[key] = Run.finished(results.problem, [Outcome(*one) for one in further])
    return Reopened(results)


def surviving_choices(files: Mapping[str, bytes], table: Table) -> dict[str, Any]:
    """Those of a stored study's choices that this release still takes."""
    task, choices = task_named(read_shown(files).page), json.loads(files["study.json"])["choices"]
    kept = {"target": choices.pop("target")}

    def taken(**more: Any) -> bool:
        with contextlib.suppress(InputError):
            return bool(task.design(table, **kept, **more))
        return False

    models = [m if taken(models=[m]) else {"model": m["model"]} for m in choices["models"]]
    choices["models"] = [model for model in models if taken(models=[model])]
    return kept | {
        name: value for name, value in choices.items() if name != "target" and taken(**{name: value})
    }


def sample_study(link: SampleStudy) -> tuple[Table, Study]:
    sample = samples()[link.sample]
    try:
        table = read_table(sample.path.read_bytes(), name=sample.title, **link.reading)
        task = task_named(link.task)
        study = task.design(table, **link.choices)
        task.plan(task.problem(table, study), study)
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        # The error itself would repeat the link's words on our page.
        raise InputError(BROKEN) from error
    return table, study
