"""What comes back from a local Dask cluster, also when things go wrong there."""

import operator
import os
import threading
from contextlib import nullcontext

import pytest
from distributed import LocalCluster

from whatmatters.analysis import InputError
from whatmatters.analysis.running.cluster import map_on_cluster
from whatmatters.analysis.running.run import Cancelled

OPTIONS = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
STARTED, GATE = threading.Event(), threading.Event()


class EndsTheProcessThatLoadsIt:
    def __reduce__(self):
        return os._exit, (1,)


def times_after_the_gate(item, factor):
    STARTED.set()
    GATE.wait(30)
    return item * factor


@pytest.fixture(scope="module")
def address():
    with LocalCluster(n_workers=1, **OPTIONS) as cluster:
        # By default a task may end four workers before it is given up.
        cluster.scheduler.allowed_failures = 0
        yield cluster.scheduler_address


def outputs_of(address, task, items, second_argument, checkpoint=lambda: None):
    arrived = []
    map_on_cluster(address, task, items, second_argument, lambda *pair: arrived.append(pair), checkpoint)
    return sorted(arrived)


def test_each_output_is_handed_back_once(address):
    assert outputs_of(address, operator.mul, [1, 2, 3], 10) == [(0, 10), (1, 20), (2, 30)]


def test_the_checkpoint_can_cancel(address):
    def cancel():
        raise Cancelled

    with pytest.raises(Cancelled):
        outputs_of(address, operator.mul, [1], 10, cancel)


def test_an_error_on_a_worker_is_not_blamed_on_the_address(address):
    with pytest.raises(ValueError, match="invalid literal") as raised:
        outputs_of(address, int, ["ten"], 10)
    assert not isinstance(raised.value, InputError)


@pytest.mark.parametrize("another_lives", [True, False])
def test_a_step_outlives_the_only_worker_that_holds_its_table_if_another_lives(another_lives, monkeypatch):
    STARTED.clear()
    GATE.clear()
    with LocalCluster(n_workers=1, processes=False, protocol="tcp://", **OPTIONS) as cluster:
        [first] = cluster.scheduler.workers

        def kill_the_first():
            if STARTED.is_set() and not GATE.is_set():
                if another_lives:
                    cluster.scale(2)
                    cluster.wait_for_workers(2, 30)
                else:
                    monkeypatch.setattr("whatmatters.analysis.running.cluster.CONNECT_SECONDS", 0.2)
                cluster.sync(cluster.scheduler.remove_worker, first, stimulus_id="death")
                GATE.set()

        with nullcontext() if another_lives else pytest.raises(InputError, match="lost a worker"):
            outputs = outputs_of(cluster.scheduler_address, times_after_the_gate, [1, 2, 3], 10, kill_the_first)
            assert outputs == [(0, 10), (1, 20), (2, 30)]


def test_a_worker_that_dies_gets_a_message(address):
    with pytest.raises(InputError, match="lost a worker"):
        outputs_of(address, operator.mul, [1, 2], EndsTheProcessThatLoadsIt())
