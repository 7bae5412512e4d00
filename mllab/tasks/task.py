"""What every task provides, and how a user's choices become a checked study."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any, ClassVar

import pandas as pd

from mllab.core.catalogue import Metric, Model, Param, resolve
from mllab.core.errors import InputError
from mllab.core.notes import Answer, Note
from mllab.core.study import OWN_MODEL, Entry, Study
from mllab.core.table import Table
from mllab.core.trial import FollowUp, Outcome, Problem, Trial, fingerprint
from mllab.core.wording import listed, quoted
from mllab.steps.lineage import not_by_default

Outcomes = Mapping[str, Sequence[Outcome]]  # by entry id, in the order of the plan

SCALING = Param("scaling", "Scaling", "standard", choices=("standard", "minmax", "none"))
SEED = Param("seed", "Random seed", 0, 0, 2**31 - 1)
SEARCH = Param("search", "Parameter sets to try", 0, 0, 200)
MOST_ENTRIES = 60  # about three of every model; it bounds the work that a link can ask for


@dataclass(frozen=True, eq=False)
class Verdict:
    leaderboard: pd.DataFrame
    best: str | None
    answer: Answer
    notes: Sequence[Note] = field(default_factory=list)


class Task[P: Problem](ABC):
    id: ClassVar[str]
    title: ClassVar[str]
    models: ClassVar[dict[str, Model]]  # simplest first
    metrics: ClassVar[dict[str, Metric]]  # the first is the default ranking
    settings: ClassVar[tuple[Param, ...]] = ()
    scaling: ClassVar[Param] = SCALING
    supervised: ClassVar[bool] = False  # it needs a target, and takes users' own estimators
    takes_folds: ClassVar[bool] = False  # it can split by group or by time

    def targets(self, table: Table) -> list[str]:
        """The columns that can be the target, or for an unsupervised task the labels."""
        return [name for name, kind in table.kinds.items() if kind in ("category", "number")]

    def default_target(self, table: Table) -> str | None:
        return None

    def default_features(self, table: Table, taken: Sequence[str | None]) -> list[str]:
        """`taken` starts with the target."""
        unfit = table.unusable | not_by_default(table, taken[0])
        return [name for name in table.kinds if name not in unfit and name not in taken]

    def default_models(self, table: Table, features: Sequence[str]) -> list[str]:
        return [model.id for model in self.models.values() if model.default]

    def settings_for(self, table: Table) -> Sequence[Param]:
        """The settings, with the defaults that suit this table."""
        return self.settings

    def added_models(self, table: Table, settings: Mapping[str, Any]) -> list[str]:
        """Those that these settings add to the defaults."""
        return []

    @abstractmethod
    def pose(self, table: Table, study: Study, key: str) -> P:
        """Choose and encode the rows. Raises InputError if they cannot be used."""

    @abstractmethod
    def plan(self, problem: P, study: Study) -> list[Trial]:
        """Every trial of the study, in the order in which they should run."""

    def follow_up(self, problem: P, study: Study) -> FollowUp | None:
        """What to run once the plan has ended, if that hangs on its outcomes. It has entry ids of its own."""
        return None

    @abstractmethod
    def judge(self, problem: P, study: Study, outcomes: Outcomes) -> Verdict:
        """Score and rank what has finished. It is called again and again while results stream in."""

    def problem_key(self, table: Table, study: Study) -> str:
        return fingerprint(table.digest, self.id, _without_judging(study).choices())

    def problem(self, table: Table, study: Study) -> P:
        problem = self.pose(table, _without_judging(study), self.problem_key(table, study))
        return replace(problem, notes=[*_columns_left_out(table, study), *problem.notes])

    def model(self, entry: Entry) -> Model:
        return model_of(self.models, entry)

    def labels(self, study: Study) -> dict[str, str]:
        """A distinct name for each entry, showing the parameters that are not the defaults."""
        labels: dict[str, str] = {}
        for entry in study.entries:
            model = self.model(entry)
            changed = [
                f"{p.name}={entry.params[p.name]}" for p in model.params if entry.params[p.name] != p.default
            ]
            details = ", ".join([*changed, "tuned"] if entry.search else changed)
            label = f"{model.label} ({details})" if details else model.label
            labels[entry.id] = f"{label} [{entry.id}]" if label in labels.values() else label
        return labels

    def leaderboard(self, study: Study, rows: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
        """Rank rows that hold a status, a reason and scores. Ties go to the simpler model."""
        metric = self.metrics[study.rank_by or next(iter(self.metrics))]
        order = [*self.models, OWN_MODEL]
        ids = [entry.id for entry in sorted(study.entries, key=lambda entry: order.index(entry.model))]
        board = pd.DataFrame([rows[id] for id in ids], index=pd.Index(ids, name="model"))
        board["name"] = pd.Series(self.labels(study))
        first = ["name", "status", *self.metrics]
        board = board.reindex(
            columns=[*first, *board.columns.difference([*first, "reason"], sort=False), "reason"]
        )
        board = board.sort_values("status", key=lambda status: status != "ok", kind="stable")
        return board.sort_values(metric.id, ascending=not metric.higher_is_better, kind="stable")

    def design(
        self,
        table: Table,
        *,
        target: Any = None,
        features: Sequence[Any] | None = None,
        models: Sequence[Any] | None = None,
        group: Any = None,
        time: Any = None,
        scaling: str | None = None,
        seed: int = 0,
        rank_by: str | None = None,
        positive: Any = None,
        **settings: Any,
    ) -> Study:
        """Fill in the defaults and check every choice. All studies, from links too, come through here."""
        if not self.takes_folds and (group is not None or time is not None):
            raise InputError(f"{self.title} makes no folds, so it cannot split by group or by time.")
        if target is None and self.supervised and (target := self.default_target(table)) is None:
            raise InputError(
                f"No column suits {self.title.lower()} as a target. Name one, or change its kind."
            )
        target, group, time = (
            None if name is None else column(table, name) for name in (target, group, time)
        )
        if target is not None and target in (group, time):
            raise InputError(f"{quoted(target)} is the target, so it cannot also split the rows.")
        if features is None:
            features = self.default_features(table, [target, group])
        names = list(dict.fromkeys(column(table, name) for name in as_list(features)))
        if target in names:
            raise InputError(f"{quoted(target)} cannot be both the target and a feature. Remove it from one.")
        if not names:
            raise InputError("There is no column to use as a feature. Choose one, or change a column's kind.")
        if rank_by is not None and rank_by not in list(self.metrics):
            raise InputError(f"Cannot rank by {rank_by!r}. Choose from: {', '.join(self.metrics)}.")
        if models is None:
            models = [*self.default_models(table, names), *self.added_models(table, settings)]
        return Study(
            task=self.id,
            features=tuple(names),
            entries=self._entries(as_list(models)),
            target=target,
            group=group,
            time=time,
            settings=resolve(self.settings_for(table), settings, self.title),
            scaling=self.scaling.check(scaling, self.title),
            seed=SEED.check(seed, self.title),
            rank_by=rank_by or next(iter(self.metrics)),
            positive=None if positive is None else str(positive),
        )

    def _entries(self, models: Sequence[Any]) -> tuple[Entry, ...]:
        if not 1 <= len(models) <= MOST_ENTRIES:
            raise InputError(f"Choose from 1 to {MOST_ENTRIES} models.")
        entries: dict[str, Entry] = {}
        for model in models:
            entry = self._entry(model)
            ids = (entry.id, *(f"{entry.id}_{copy}" for copy in range(2, MOST_ENTRIES + 1)))
            free = next(id for id in ids if id not in entries)
            entries[free] = replace(entry, id=free)
        return tuple(entries.values())

    def _entry(self, given: Any) -> Entry:
        """From an id, (id, parameters), the dict that a study writes, an estimator or (name, estimator)."""
        match given:
            case str():
                return self._entry({"model": given})
            case (str() as id, dict() as params):
                return self._entry({"model": id, "params": params})
            case {"model": str() as id} if id in self.models and isinstance(given.get("params", {}), dict):
                model = self.models[id]
                params = resolve(model.params, given.get("params", {}), model.label)
                search = SEARCH.check(given.get("search"), model.label)
                return Entry(str(given.get("id", id))[:60], id, params, search)
            case (str() as name, estimator) if self.supervised and hasattr(estimator, "fit"):
                return Entry(name, OWN_MODEL, estimator=estimator)
            case _ if self.supervised and hasattr(given, "fit"):
                return Entry(type(given).__name__, OWN_MODEL, estimator=given)
        asked = given.get("model") if isinstance(given, dict) else given
        raise InputError(f"There is no model {asked!r} for {self.id}. Choose from: {', '.join(self.models)}.")


def model_of(models: Mapping[str, Model], entry: Entry) -> Model:
    if entry.model != OWN_MODEL:
        return models[entry.model]
    return Model(OWN_MODEL, entry.id, "Your own estimator.", lambda *_: entry.estimator, cost=50)


def column(table: Table, name: Any) -> str:
    if str(name) in table.kinds:
        return str(name)
    near = get_close_matches(str(name), list(table.kinds), n=1)
    remedy = f"Did you mean {quoted(near[0])}?" if near else f"Choose from {listed(list(table.kinds), 12)}."
    raise InputError(f"The table has no column {quoted(name)}. {remedy}")


def as_list(given: Any) -> list[Any]:
    return list(given) if pd.api.types.is_list_like(given) and not hasattr(given, "fit") else [given]


def _without_judging(study: Study) -> Study:
    return replace(study, entries=(), rank_by=None, positive=None)


def _columns_left_out(table: Table, study: Study) -> list[Note]:
    used = {*study.features, study.target, study.group, study.time}
    by_reason, unfit = defaultdict(list), not_by_default(table, study.target) | table.unusable
    for name in table.kinds:
        if name not in used:
            by_reason[unfit.get(name, "it was not chosen")].append(name)
    return [
        Note(f"Not used as a feature, because {reason}: {listed(names, 30)}.", "left_out")
        for reason, names in by_reason.items()
    ]
