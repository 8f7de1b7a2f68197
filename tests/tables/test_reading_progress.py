"""A read reports how far it has got, and can be stopped."""

import threading

import pytest

from whatmatters.analysis.errors import InputError
from whatmatters.analysis.tables import progress, read_table
from whatmatters.analysis.tables.layout import grid

WIDE = "\n".join([",".join(f"x{index}" for index in range(40)), *[",".join("57" * 20)] * 3]).encode()


def test_progress_rises_to_one_on_the_callers_thread(monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_REPORTS", 0.001)
    calls = []
    table = read_table(WIDE, progress=lambda done: calls.append((done, threading.current_thread())))
    fractions, threads = zip(*calls, strict=True)
    assert (fractions[0], fractions[-1], list(fractions)) == (0, 1, sorted(fractions))
    assert set(threads) == {threading.current_thread()}
    assert table.fingerprint == read_table(WIDE).fingerprint
    with pytest.raises(InputError, match="empty"):
        read_table(b"", progress=calls.append)


@pytest.mark.parametrize("error", [MemoryError(), OSError(), KeyboardInterrupt()], ids=repr)
def test_what_the_callback_raises_passes_through_and_ends_the_work(monkeypatch, error):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_REPORTS", 0.001)
    started, stopped, columns, read_column = threading.Event(), threading.Event(), [], grid._column

    def held_up(*arguments):
        columns.append(started.set())
        stopped.wait(10)
        return read_column(*arguments)

    def cancel(_done):
        if started.is_set():
            raise error

    monkeypatch.setattr(grid, "_column", held_up)
    before = set(threading.enumerate())
    with pytest.raises(type(error)) as raised:
        read_table(WIDE, progress=cancel)
    stopped.set()
    # One that is only starting cannot be joined, and its pool waits for it.
    for thread in filter(threading.Thread.is_alive, set(threading.enumerate()) - before):
        thread.join(10)
    assert raised.value is error
    assert len(columns) <= 8
