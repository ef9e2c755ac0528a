"""The cores' scheduler, with real processes."""

import asyncio
import contextlib
import fcntl
import getpass
import os
import subprocess

import psutil
import pytest

from tests.support.gpu_leases import in_a_loop, until
from tests.support.machines import cpu_of
from tuned.resources import machine, machine_locks, other_daemons
from tuned.resources.claims import Rank
from tuned.resources.cpu import Cpu
from tuned.resources.machine_locks import Doings, MachineLocks
from tuned.resources.process_group import ProcessGroup
from tuned.rules.core_allocation import Want


@pytest.fixture
def family():
    """A shell, and a child that it has started."""
    with subprocess.Popen(["sh", "-c", "sleep 600; :"], process_group=0) as shell:
        group = ProcessGroup(shell.pid)
        yield group, psutil.Process(shell.pid)
        group.kill()


def states(shell):
    return {each.status() for each in (shell, *shell.children())}


def timing(threads=1):
    return Want(threads, threads, is_timing=True, is_fixed=True)


@pytest.mark.skipif(os.cpu_count() < 2, reason="it needs two cores")
@in_a_loop
async def test_a_compile_and_its_linker_make_way_for_a_timing(two_cores, family):
    (group, shell), cpu = family, Cpu(machine.topology(os.sched_getaffinity(0)))
    if len(cpu.topology.seats(1)) < 2:
        pytest.skip("its two cores are siblings")
    (linker,) = await until(shell.children)
    with cpu.account(lambda: 5, "tuning") as account, account.claim("compile", rank=Rank.COMPILE) as compiling:
        compiling.add_group(group)
        await compiling.held.wait()
        (first,) = linker.cpu_affinity()
        wanted = timing()
        wanted.prefers = (first,)
        with account.claim("time", rank=Rank.TIMING, want=wanted) as timed:
            await timed.held.wait()
            assert shell.cpu_affinity() == linker.cpu_affinity() == [core for core in cpu.cores if core != first]
            assert timed.had_company
        with account.claim("time", rank=Rank.TIMING, want=timing(2)) as timed:
            await timed.held.wait()
            await until(lambda: states(shell) == {psutil.STATUS_STOPPED})
            stood = compiling.seconds
            await asyncio.sleep(0.05)
            assert (compiling.seconds, timed.had_company) == (stood, False)
        await until(lambda: states(shell) == {psutil.STATUS_SLEEPING})


@in_a_loop
async def test_a_pause_stops_even_a_timing_and_its_account_s_clock(family):
    (group, shell), cpu, weight = family, cpu_of(2), 5
    with cpu.account(lambda: weight, "tuning") as account, account.claim("time", 3, want=timing()) as claim:
        claim.add_group(group)
        await claim.held.wait()
        weight = 0
        cpu.schedule()
        stood = account.seconds
        await until(lambda: states(shell) == {psutil.STATUS_STOPPED})
        assert (account.seconds, account.take_spent(), cpu.listed().uses) == (stood, {("time", 3): stood}, [])


@in_a_loop
async def test_a_job_s_clock_runs_at_the_part_of_its_threads_that_others_leave_it():
    cpu = cpu_of(4)
    with contextlib.ExitStack() as stack:
        wide, narrow = (stack.enter_context(cpu.account(lambda: 5, "tuning", width=width)) for width in (4, 1))
        for account in (wide, wide, narrow, narrow):
            await stack.enter_context(account.claim("compile")).held.wait()
        assert (wide.pace, narrow.pace) == (0.5, 1)


@pytest.fixture
def locks():
    with contextlib.closing(MachineLocks()) as ours, contextlib.closing(MachineLocks()) as theirs:
        yield ours, theirs


@in_a_loop
async def test_work_leaves_the_cores_on_which_another_daemon_times_until_that_daemon_dies(locks):
    cpu, theirs = cpu_of(2, locks=locks[0]), locks[1]
    with cpu.claim(lambda: 5, "tuning") as claim:
        await claim.held.wait()
        theirs.announce(Doings(timing=frozenset({1})))
        await until(lambda: theirs.others().busy == {0})
        theirs.announce(Doings(timing=frozenset({0, 1})))
        await until(lambda: theirs.others() == Doings(waiting=True) and not claim.held.is_set())
        theirs.close()
        await claim.held.wait()


@in_a_loop
async def test_a_timing_waits_for_another_daemon_s_work_to_leave_but_not_for_ever(locks, monkeypatch):
    monkeypatch.setattr("tuned.resources.cpu.PATIENCE_SECONDS", 600)
    cpu, theirs = cpu_of(1, locks=locks[0]), locks[1]
    theirs.announce(Doings(busy=frozenset({0})))
    with cpu.account(lambda: 5, "tuning") as account, account.claim("time", want=timing()) as claim:
        await until(lambda: theirs.others().timing == {0})
        await asyncio.sleep(3 * other_daemons.POLL_SECONDS)
        assert not claim.held.is_set()
        monkeypatch.setattr("tuned.resources.cpu.PATIENCE_SECONDS", 0.1)
        await claim.held.wait()


@in_a_loop
async def test_work_says_whom_it_waits_for_and_does_not_wait_for_a_frozen_daemon(locks, monkeypatch):
    monkeypatch.setattr("tuned.resources.cpu.NOTICEABLE_SECONDS", 0)
    monkeypatch.setattr(machine_locks, "FROZEN_SECONDS", 600)
    ours, theirs = locks
    cpu = cpu_of(1, locks=ours)
    theirs.announce(Doings(timing=frozenset({0})))
    assert theirs.take_gpu("GPU-a") and not ours.take_gpu("GPU-a")
    with cpu.claim(lambda: 5, "submit") as claim:
        await until(lambda: cpu.waiting_for([claim.account]))
        assert f"user {getpass.getuser()} (process {os.getpid()})" in cpu.waiting_for([claim.account])
        monkeypatch.setattr(machine_locks, "FROZEN_SECONDS", 0)
        await until(claim.held.is_set)
        assert ours.take_gpu("GPU-a")


def test_a_daemon_of_an_earlier_release_is_heeded_until_it_seems_frozen(locks, monkeypatch):
    with open(os.environ[machine_locks.VARIABLE]) as file:
        fcntl.lockf(file, fcntl.LOCK_SH, 1, (1 << 16) + 3)
        assert locks[0].others().timing == {3}
        monkeypatch.setattr(machine_locks, "EARLIER_FROZEN_SECONDS", 0)
        assert not locks[0].others().timing


def test_locks_need_only_a_file_that_can_be_read_and_show_every_other_daemon(monkeypatch):
    monkeypatch.setenv("TUNEDECK_LOCKS", "/proc/self/exe")
    with contextlib.ExitStack() as stack:
        first = stack.enter_context(contextlib.closing(MachineLocks()))
        assert first.others() is None
        second, third = (stack.enter_context(contextlib.closing(MachineLocks())) for _ in range(2))
        second.announce(Doings(frozenset({7, 8}), frozenset({0, 300})))
        third.announce(Doings(frozenset({2}), frozenset({0, 1})))
        assert first.others() == Doings(frozenset({2, 7, 8}), frozenset({0, 1, 300}))
        assert [each.take_gpu("GPU-a") for each in (second, third)] == [True, False]
        second.close()
        assert third.take_gpu("GPU-a")
