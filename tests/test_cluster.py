"""What comes back from a local Dask cluster, also when things go wrong there."""

import operator
import os

import pytest
from distributed import LocalCluster

from whatmatters.analysis import InputError
from whatmatters.analysis.running.cluster import map_on_cluster
from whatmatters.analysis.running.run import Cancelled


class EndsTheProcessThatLoadsIt:
    def __reduce__(self):
        return os._exit, (1,)


@pytest.fixture(scope="module")
def address():
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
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


def test_a_worker_that_dies_gets_a_message(address):
    with pytest.raises(InputError, match="lost a worker"):
        outputs_of(address, operator.mul, [1, 2], EndsTheProcessThatLoadsIt())
