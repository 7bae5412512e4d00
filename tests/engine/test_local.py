import math
import random
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from mllab.core.errors import InputError
from mllab.core.threads import one_blas_thread
from mllab.engine import budget, executors, launching, local, memory
from mllab.engine import run as runs
from mllab.engine.job import Job
from mllab.engine.run import Run
from tests.browser import ROOT, wait_until
from tests.engine.fits import crash, descendants, greedy, held, new_problem, of_fold, pids, square, trial


def submit(executor, owner, one):
    return executor.submit(Job(new_problem(), one, owner, math.inf))


def test_a_huge_job_is_paused_for_a_small_one_and_loses_nothing(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(local, "HEAD_START", 0.2)
    executor = pool(cores=1, spares=1)
    huge = [submit(executor, "huge", trial(held, "huge", tmp_path, number=n)) for n in range(3)]
    wait_until(lambda: pids(tmp_path, "huge"))
    assert submit(executor, "small", trial(square, "small", number=3)).result(60).values["square"] == 9
    assert not any(future.done() for future in huge)
    (tmp_path / "go").touch()
    assert [future.result(60).values["square"] for future in huge] == [0, 1, 4]
    assert len(pids(tmp_path, "huge")) == 3


def test_a_worker_keeps_to_the_folds_that_it_has_prepared(pool):
    executor, problem = pool(cores=2, spares=0), new_problem()
    wait_until(lambda: len(executor._idle) == 2)
    folds = [fold for _ in range(4) for fold in range(5)]
    jobs = [Job(problem, trial(of_fold, "model", fold=fold), "owner", math.inf) for fold in folds]
    workers = [future.result(60).values["worker"] for future in list(map(executor.submit, jobs))]
    assert len(set(workers)) == 2
    assert len(set(zip(workers, folds, strict=True))) < 10  # which is what taking turns would prepare


def test_blas_is_held_to_one_thread_until_the_last_user_leaves():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in threads()
        second.__exit__(None, None, None)
        assert threads() == {2}


def test_spares_start_for_a_newcomer_but_not_for_the_owner_of_the_long_fit(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(local, "HEAD_START", 0.2)
    executor = pool(cores=1, spares=1)
    submit(executor, "huge", trial(held, "huge", tmp_path))

    def workers_after(owner):
        executor.expect(owner)
        return len(executor._workers)

    wait_until(lambda: executor._hog("small"))
    assert [workers_after(owner) for owner in ("huge", "small", "small")] == [1, 2, 2]


def test_the_work_of_someone_who_is_away_makes_way_and_is_finished_later(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(local, "HEAD_START", math.inf)
    executor = pool(cores=1, spares=1)
    away = executor.submit(Job(new_problem(), trial(held, "away", tmp_path), "away", math.inf, lambda: False))
    wait_until(lambda: pids(tmp_path, "away"))
    assert submit(executor, "here", trial(square, "here", number=3)).result(60).values["square"] == 9
    (tmp_path / "go").touch()
    assert away.result(60).status == "ok"


def test_a_pool_follows_settings_that_arrive_after_it_started(monkeypatch):
    monkeypatch.setattr(launching, "PRELOAD", [])
    monkeypatch.setattr(executors, "_started", {})
    monkeypatch.setenv("MLLAB_WORKERS", "3")
    with closing(executors.executor()) as started:
        wait_until(lambda: len(started._idle) == 3)
        workers = list(started._idle)
        monkeypatch.setenv("MLLAB_WORKERS", "1")
        monkeypatch.setenv("MLLAB_MEMORY", "600")
        assert executors.executor() is started
        wait_until(lambda: sum(worker.alive for worker in workers) == 1)
        monkeypatch.setenv("MLLAB_MEMORY", "1 GB")
        with pytest.raises(InputError, match="MLLAB_MEMORY must be a whole number"):
            executors.executor()


def test_a_run_that_waits_for_a_core_has_nothing_active(pool, tmp_path):
    pool(cores=1)
    first = Run(new_problem(), [trial(held, "first", tmp_path)])
    second = Run(new_problem(), [trial(square, "second")])
    wait_until(lambda: first.active == ["first"])
    assert (second.active, second.done) == ([], False)
    first.cancel()
    assert second.wait(60) and second.outcomes[0].status == "ok"


def test_every_job_ends_rightly_however_owners_submit_stop_and_crash(pool, monkeypatch):
    monkeypatch.setattr(local, "HEAD_START", 0)
    before = descendants()
    executor = pool(cores=2, spares=1)

    def visit(seed):
        chance = random.Random(seed)
        for number in range(25):
            function = crash if chance.random() < 0.03 else square
            future = submit(executor, str(seed), trial(function, "job", number=number))
            if stopped := chance.random() < 0.15:
                executor.stop(future)
            outcome = future.result(60)
            if not (stopped and outcome.status == "cancelled"):
                assert outcome.values.get("square") == (None if function is crash else number**2)

    with ThreadPoolExecutor(6) as visitors:
        list(visitors.map(visit, range(6)))
    wait_until(lambda: len(executor._workers) <= 3)
    executor.close()
    wait_until(lambda: not descendants() - before)


def test_a_worker_that_outgrows_the_memory_limit_costs_one_model(pool, tmp_path):
    pool(memory=(memory.memory_of() + 400 * memory.MB) / memory.SAFE_SHARE)
    run = Run(new_problem(), [trial(held, "modest", tmp_path), trial(greedy, "greedy")])
    wait_until(lambda: run.outcomes[1].status != "running")
    (tmp_path / "go").touch()
    assert run.wait(60)
    assert [(o.status, o.reason) for o in run.outcomes] == [("ok", ""), ("failed", "It ran out of memory.")]


def test_a_modest_fit_does_not_pay_for_what_the_server_holds(pool, tmp_path, monkeypatch):
    dropped = []
    monkeypatch.setattr(budget, "holders", [lambda: [budget.Expendable(1, lambda: dropped.append("table"))]])
    pool(memory=memory.memory_of() / 2)
    run = Run(new_problem(), [trial(held, "modest", tmp_path)])
    wait_until(lambda: len(dropped) > 1)
    (tmp_path / "go").touch()
    assert run.wait(60) and run.outcomes[0].status == "ok"


def test_workers_that_cannot_start_fail_the_run_and_are_tried_again(pool, monkeypatch):
    monkeypatch.setattr(launching, "PRELOAD", ["no_such_module"])
    pool()
    run = Run(new_problem(), [trial(square, "a"), trial(square, "b")])
    assert run.wait(60) and {outcome.reason for outcome in run.outcomes} == {local.NO_WORKER.reason}
    monkeypatch.setattr(launching, "PRELOAD", [])
    run = Run(new_problem(), [trial(square, "a")])
    assert run.wait(60) and run.outcomes[0].status == "ok"


def test_a_run_with_nothing_to_do_can_be_cancelled():
    run = Run(new_problem(), [])
    run.cancel()
    assert run.done


def test_the_cache_keeps_within_its_size(pool, monkeypatch):
    def bulky(problem, entry, folder, number):
        return {"bulk": bytes(100_000)}

    pool()
    cache = type(runs._cache)(500_000, getsizeof=runs._cache.getsizeof)
    monkeypatch.setattr(runs, "_cache", cache)
    assert Run(new_problem(), [trial(bulky, "bulky", number=n) for n in range(20)]).wait(60)
    assert len(cache) == 4


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"memory.max": 1024 * memory.MB}, 1024),
        ("0::/pod/app", {"pod/app/memory.max": "max", "pod/memory.max": 700 * memory.MB}, 700),
        ("4:memory:/docker/abc\n1:cpu:/", {"memory/memory.limit_in_bytes": 900 * memory.MB}, 900),
        ("4:memory:/", {"memory/memory.limit_in_bytes": 2**63 - 4096}, math.inf),
    ],
)
def test_the_containers_memory_limit_is_found(tmp_path, groups, files, expected):
    files = {f"sys/fs/cgroup/{name}": content for name, content in files.items()} | {
        "proc/self/cgroup": groups
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert memory.memory_limit(tmp_path) / memory.MB == expected


def test_a_small_container_gets_fewer_workers():
    assert [memory.room_for_workers(megabytes * memory.MB) for megabytes in (300, 690, 1024)] == [1, 1, 3]


def test_a_script_with_no_main_guard_runs_once_with_its_own_estimators_and_few_imports(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        textwrap.dedent(f"""
        import os, sys
        import mllab
        from sklearn.dummy import DummyRegressor

        open("runs", "a").write("x")

        class Crashing(DummyRegressor):
            def fit(self, X, y):
                os._exit(1)

        models = ["ridge", DummyRegressor(), Crashing()]
        board = mllab.compare_regressors({str(ROOT / "data/diabetes.csv")!r}, models=models).leaderboard
        print(board["status"].to_dict())
        mllab.ClassificationResults
        print(*{{"altair", "skops", "streamlit", "xlsxwriter"}} & set(sys.modules))
        """)
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == str({"ridge": "ok", "DummyRegressor": "ok", "Crashing": "failed"})
    assert (tmp_path / "runs").read_text() == "x"
