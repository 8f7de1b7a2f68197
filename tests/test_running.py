"""The cache, background jobs and the cluster. Events order the threads; nothing is timed."""

import threading
import time
import warnings
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from planted import drivers_table, study_of
from sklearn.linear_model import LinearRegression
from threadpoolctl import threadpool_info, threadpool_limits

from whatmatters.analysis import InputError, permutation_importance
from whatmatters.analysis.checks.findings import table_findings
from whatmatters.analysis.collinearity.dependence import dependence
from whatmatters.analysis.importance.drop_column import drop_column_importance
from whatmatters.analysis.running.cache import RESULTS, ResultCache
from whatmatters.analysis.running.jobs import Job, Worker
from whatmatters.analysis.running.library_threads import one_blas_thread
from whatmatters.analysis.running.run import Cancelled, Run
from whatmatters.analysis.study.settings import Settings
from whatmatters.analysis.study.study import Study
from whatmatters.analysis.tables import table_from_frame
from whatmatters.analysis.verdicts.tiers import verdicts


def eventually(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.01)
    return False


class Task:
    """A job that runs until it is released or cancelled."""

    def __init__(self, waited_for=True, released=False):
        self.started, self.release, self.cancelled = (threading.Event() for _ in range(3))
        self.starts = 0
        self.job = Job(("task", object()), self.compute, waited_for)
        if released:
            self.release.set()

    def compute(self, run):
        self.starts += 1
        self.started.set()
        try:
            while not self.release.wait(0.005):
                run.step(0.5, "half")
        except Cancelled:
            self.cancelled.set()
            raise
        RESULTS.put(self.job.key, "done")


def test_the_cache_is_bounded_in_bytes_and_drops_the_oldest():
    cache = ResultCache({"numbers": 100_000})
    for index in range(50):
        cache.put(("table", index), np.zeros(1000))
        assert cache.bytes <= 100_000
    assert cache.get(("table", 0)) is None
    assert cache.get(("table", 49)) is not None
    cache.forget("table")
    assert cache.bytes == 0


def test_a_result_beyond_its_room_is_still_kept_and_pushes_out_no_other_kind():
    cache = ResultCache({"numbers": 100_000, "rows": 100_000})
    cache.put(("table", "small"), 1.0)
    for index in range(10):
        cache.put(("table", index), np.zeros(1_000_000), "rows")
        assert cache.get(("table", index)) is not None
    assert cache.get(("table", "small")) == 1.0
    assert cache.get(("table", 0)) is None


def test_arrays_beyond_the_room_do_not_pile_up():
    cache, alive = ResultCache({"rows": 2**20}), []
    for index in range(3):
        array = np.zeros(5_000_000)
        alive.append(weakref.ref(array))
        cache.put(("table", index), array, "rows")
    del array
    assert [each() is not None for each in alive] == [False, False, True]
    assert cache.bytes == pytest.approx(40_000_000, rel=0.01)


def test_a_result_is_not_shared_between_tables_that_differ_in_their_labels():
    random = np.random.default_rng(0)
    plain = table_from_frame(pd.DataFrame({"v9": random.lognormal(-0.08, 0.4, 400), "x": random.normal(size=400)}))
    labelled = replace(plain, labels={"v9": "Survey weight"})
    codes = [[f.code for f in table_findings(Study(table, Settings(target="x")))] for table in (plain, labelled)]
    assert plain.fingerprint == labelled.fingerprint
    assert ["likely_weight" in each for each in codes] == [False, True]


def test_the_newest_request_wins():
    worker, old, new = Worker(), Task(), Task(released=True)
    worker.follow([old.job])
    assert eventually(lambda: worker.progress(old.job) == (0.5, "half"))
    worker.follow([new.job])
    assert eventually(lambda: old.cancelled.is_set() and new.job.done)
    assert not old.job.done


def test_a_prefetch_that_becomes_wanted_is_not_restarted():
    worker, task = Worker(), Task(waited_for=False)
    worker.follow([task.job])
    assert task.started.wait(30)
    worker.follow([Job(task.job.key, task.compute, waited_for=True)])
    task.release.set()
    assert eventually(lambda: task.job.done)
    assert task.starts == 1


def test_prefetching_waits_for_another_visitors_request():
    first, second, wanted, spare = Worker(), Worker(), Task(), Task(waited_for=False, released=True)
    first.follow([wanted.job])
    second.follow([spare.job])
    assert not spare.started.wait(0.8)
    wanted.release.set()
    assert eventually(lambda: spare.job.done)


def test_work_ends_when_its_visitor_leaves():
    present = [True]
    worker, running, queued = Worker(lambda: present[0]), Task(), Task()
    worker.follow([running.job, queued.job])
    assert running.started.wait(30)
    present[0] = False
    assert eventually(lambda: running.cancelled.is_set() and not worker.busy)
    assert queued.starts == 0


def test_a_failure_is_kept_as_a_message_and_the_plan_goes_on():
    def fail(run):
        raise MemoryError

    worker, broken, following = Worker(), Job(("broken", object()), fail, True), Task(released=True)
    worker.follow([broken, following.job])
    assert eventually(lambda: following.job.done)
    assert "out of memory" in worker.failures[broken.key]


def test_real_refits_report_progress_and_can_be_cancelled():
    study, seen = study_of(drivers_table(seed=77)), []

    def stop_halfway(fraction, label):
        seen.append(label)
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        verdicts(study, Run(stop_halfway))
    assert "Refitting: 3 of 15 done" in seen
    assert verdicts.ready(study) is None


def test_one_core_all_cores_and_a_cluster_give_the_same_results():
    from distributed import LocalCluster

    study = study_of(drivers_table(300, seed=78))

    def results(run):
        RESULTS.forget(study.table.fingerprint)
        columns = ("strong", "noise")
        return (
            verdicts(study, run),
            drop_column_importance(study, run, columns).to_dict(),
            dependence(study, run, columns).by.to_dict(),
        )

    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        remote = results(Run(cluster=cluster.scheduler_address))
        assert cluster.scheduler.n_tasks >= 15 + 2 + 2
    assert remote == results(Run(jobs=1)) == results(Run())


def test_a_cluster_address_that_cannot_be_parsed_gets_a_message():
    with pytest.raises(InputError, match="could not be used"):
        Run(cluster="nonsense://").map(max, [1], "")


class ClearsWarningFilters(LinearRegression):
    """Does every time what scikit-learn's forests and pipelines do when two threads meet."""

    def predict(self, X):
        warnings.resetwarnings()
        return super().predict(X)


def test_threads_leave_the_callers_warning_filters_alone():
    X = np.random.default_rng(0).normal(size=(30, 3))
    model = ClearsWarningFilters().fit(X, X[:, 0])
    warnings.filterwarnings("error", "the caller's own")
    before = list(warnings.filters)
    Run(jobs=2).map(lambda rows, _: model.predict(rows), [X, X], "Predicting")
    assert warnings.filters == before
    permutation_importance(model, X, X[:, 0], n_jobs=2)
    assert warnings.filters == before


def test_the_limit_on_blas_is_lifted_by_the_last_of_those_that_overlap():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        before = threads()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert min(threads()) == 1
        second.__exit__(None, None, None)
        assert threads() == before
