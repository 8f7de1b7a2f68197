"""Undo, tabs, expiry and forgetting, with a clock and limits that the tests set."""

import threading
from itertools import count

import numpy as np
from planted import drivers_table, study_of

from whatmatters.analysis.running.cache import RESULTS
from whatmatters.analysis.running.jobs import Job, Worker
from whatmatters.components.session import workspace
from whatmatters.components.session.work_store import CROWDED_OUT, EXPIRED, WorkStore
from whatmatters.components.session.workspace import Work, Workspace, bytes_of

HOUR = 3600
SEEDS = count(200)


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def new_work():
    work = Work(study_of(drivers_table(30, next(SEEDS))))
    RESULTS.put((work.fingerprint, "a result"), "known")
    return work


def has_results(work):
    return RESULTS.get((work.fingerprint, "a result")) is not None


def kept(store, visitor, work):
    space = Workspace(work)
    store.keep(visitor, space)
    return space


def test_undo_and_redo_walk_the_same_path_as_a_list_with_a_cursor():
    random, study = np.random.default_rng(0), new_work().study
    space, path, at = Workspace(Work(study)), [study], 0
    for seed, action in enumerate(random.choice(["change", "undo", "redo"], 70), 1):
        if action == "change":
            path, at = [*path[: at + 1], study.changed(seed=seed)], at + 1
            space.move_to(Work(path[at]), "change of seed")
        elif steps := getattr(space, f"{action}_steps")[-1:]:
            # The progress poll can bring one click twice.
            for _ in range(2):
                getattr(space, action)(*steps)
            at += 1 if action == "redo" else -1
        assert (space.work.study, len(space.undo_steps), len(space.redo_steps)) == (path[at], at, len(path) - at - 1)


def test_one_drag_is_one_step():
    study = new_work().study
    space = Workspace(Work(study))
    for leaf, drag in [(2, "first"), (3, "first"), (4, "second"), (5, "second")]:
        space.move_to(Work(study.changed(min_samples_leaf=leaf)), "change of leaf size", drag)
    assert [step.work.study for step in space.undo_steps] == [study, study.changed(min_samples_leaf=3)]


def test_earlier_tables_stay_within_reach_up_to_a_number_and_a_size(monkeypatch):
    space, works = Workspace(), [new_work() for _ in range(8)]
    for work in works[:7]:
        space.move_to(work, "opening")
    assert space.earlier == [step.work for step in space.undo_steps] == works[2:6]
    monkeypatch.setattr(workspace, "EARLIER_BYTES", 1)
    space.move_to(works[7], "opening")
    assert space.earlier == [step.work for step in space.undo_steps] == [works[6]]


def test_a_tab_gets_its_own_work_and_no_other_browser_does():
    clock = Clock()
    store = WorkStore(clock=clock)
    first = kept(store, "one", new_work())
    clock.now += 1
    second = kept(store, "one", new_work())
    assert (store.resume("one", first.name), store.resume("one")) == (first, second)
    assert store.resume("two", first.name).work is store.resume(None, first.name).work is None
    first.worker = Worker()
    duplicate = store.resume("one", first.name)
    assert (duplicate.work, duplicate.name == first.name) == (first.work, False)


def test_only_a_closed_tabs_own_work_is_offered_and_only_to_its_browser():
    store, shared, theirs = WorkStore(), new_work(), new_work()
    mine = kept(store, "one", shared)
    other = kept(store, "one", shared)
    other.move_to(theirs, "opening")
    assert (store.within_reach("one", mine), store.within_reach("two", Workspace())) == ([theirs], [])
    other.worker = Worker()
    assert store.within_reach("one", mine) == []


def test_work_lasts_eight_hours_from_its_last_use():
    clock, work = Clock(), new_work()
    store = WorkStore(clock=clock)
    space = kept(store, "one", work)
    clock.now = 7 * HOUR
    store.keep("one", space)
    for now, lasts in [(15 * HOUR - 1, True), (15 * HOUR + 1, False)]:
        clock.now = now
        store.expire()
        assert (store.resume("one").work is work) == has_results(work) == lasts
    assert (space.works(), space.why_ended) == ([], EXPIRED)


def test_a_full_store_drops_the_oldest_idle_work_until_it_fits():
    clock, works = Clock(), [new_work() for _ in range(4)]
    store, spaces = WorkStore(bytes_of(works[2:]), clock), []
    for work in works:
        clock.now += 1
        spaces.append(kept(store, f"visitor {clock.now}", work))
    store.expire()
    assert all(space.work for space in spaces)
    clock.now = 2 * HOUR
    store.expire()
    assert [space.why_ended for space in spaces] == [CROWDED_OUT, CROWDED_OUT, None, None]


def test_forgetting_reaches_all_my_tabs_and_spares_another_visitors_results():
    store, shared, private = WorkStore(), new_work(), new_work()
    mine, theirs = [kept(store, "me", shared), kept(store, "me", private)], kept(store, "them", shared)
    store.forget("me", mine[0])
    assert [space.work for space in (*mine, theirs)] == [None, None, shared]
    assert (has_results(shared), has_results(private)) == (True, False)


def test_a_running_job_does_not_bring_forgotten_results_back():
    store, work = WorkStore(), new_work()
    started, forgotten, ended = (threading.Event() for _ in range(3))

    def past_its_last_checkpoint(run):
        started.set()
        forgotten.wait(30)
        RESULTS.put(job.key, "late")

    space, job = kept(store, "me", work), Job((work.fingerprint, "slow"), past_its_last_checkpoint, True)
    space.worker = Worker()
    space.worker.after_job = lambda job: (store.release(job.key[:1]), ended.set())
    space.worker.follow([job])
    assert started.wait(30)
    store.forget("me", space)
    forgotten.set()
    assert ended.wait(30)
    space.worker.follow([job])
    assert (job.done, space.worker.busy) == (False, False)
