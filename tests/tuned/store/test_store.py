import contextlib
import sqlite3
from pathlib import Path

import pytest

from tests.support.deck import ROOT, until
from tests.support.ledgers import add_job, opened
from tests.tuned.resources.test_machine import arm_listing
from tuned.processes.cluster.stages import need_of
from tuned.rules.job import LocalCpu, LocalGpus, RpcDevice, WatchedLog
from tuned.store import database, schema
from tuned.store.database import backup_path

FIXTURES = ROOT / "tests" / "fixtures" / "stores"


def files(deck):
    return {path.name: path.read_bytes() for path in deck.home.path.glob("store.sqlite*")}


@pytest.mark.parametrize("version", range(1, schema.VERSION + 1))
def test_the_store_of_every_release_opens_whole(deck, version):
    deck.home.create()
    with contextlib.closing(sqlite3.connect(deck.home.store)) as connection:
        connection.executescript((FIXTURES / f"v{version}.sql").read_text())
    with opened(deck.home.store) as ledger:
        assert [job.best_build for job in ledger.jobs.values()][:3] == [
            ledger.jobs[1].build.id,
            ledger.jobs[2].build.id,
            None,
        ]
    jobs = deck.client.jobs()
    assert [(job.engine, job.state, job.trials) for job in jobs[:3]] == [
        ("metaschedule", "done", 2),
        ("ansor", "done", 2),
        ("autotvm", "paused", 0),
    ]
    for job in jobs[:2]:
        assert len(list(deck.client.trials(job.id))) == job.tasks[0].trials == 2
        assert deck.client.get_build(job.build.id).kernels
        assert job.recipe == "default"
        assert deck.client.history(job.id)[0].what == "submitted"
        assert "The trial budget is spent" in deck.log(job.id)
    assert {trial.node for trial in deck.client.trials(2)} == {"gpu1/lab-1" if version >= 4 else None}
    deck.cli("daemon", "stop")
    with opened(deck.home.store) as ledger:
        assert ledger.store.plan(3).spec.tuner == "ga"
        assert ledger.store.is_outdated(3) == (version < 5)
        assert [ledger.store.plan(job).spec.graph.layers for job in (1, 2, 3)] == [True, version >= 5, version >= 5]
        if version >= 2:
            assert (jobs[3].watch.path, jobs[3].trials) == ("/log.json", 2)
            assert [cursor.line for cursor in ledger.store.arrivals.cursors(4).values()] == [3]
            assert len(ledger.store.imports.sample(1, 10)) == 2
        assert ledger.store.drained() == ({"GPU-aaaaaaaa"} if version >= 3 else set())


@pytest.mark.parametrize(
    ("name", "device"),
    [
        ("cpu", LocalCpu()),
        ("NVIDIA H100 80GB HBM3", LocalGpus(model="NVIDIA H100 80GB HBM3")),
        ("pi@lab@[::1]:9190", RpcDevice(key="pi@lab", tracker="[::1]:9190")),
    ],
)
def test_a_stored_devices_name_becomes_a_value_that_clients_see_under_the_same_name(tmp_path, name, device):
    with contextlib.closing(sqlite3.connect(tmp_path / "store")) as connection, connection:
        connection.executescript((FIXTURES / "v4.sql").read_text())
        connection.execute("UPDATE jobs SET state = json_set(state, '$.device', ?) WHERE id = 1", [name])
    with opened(tmp_path / "store") as ledger:
        assert (ledger.jobs[1].device, ledger.view(1).device) == (device, name)
        assert (ledger.jobs[4].device, ledger.view(4).device) == (WatchedLog(), "log")


def test_the_jobs_and_records_of_an_arm_cpu_get_its_own_name(deck, tmp_path):
    deck.home.create()
    with contextlib.closing(sqlite3.connect(deck.home.store)) as connection:
        connection.executescript((FIXTURES / "v4.sql").read_text())
        connection.executescript(
            "UPDATE jobs SET plan = json_set(plan, '$.device', 'ARMv8'); UPDATE workloads SET device = 'ARMv8'"
        )
    (listing := tmp_path / "cpuinfo").write_text("model name\t: ARMv8\n" + arm_listing("0xd0c"))
    deck.start_with(f"from tuned.resources import machine; machine.CPUINFO = machine.Path({str(listing)!r})")
    name = deck.client.devices()[0].model
    assert name == "ARMv8 (0x41/0xd0c r3p1)"
    assert len(list(deck.client.trials(2))) == 2
    deck.client.shutdown()
    until(lambda: not deck.home.is_held())
    with opened(deck.home.store) as ledger:
        assert need_of(ledger.jobs[3], ledger.store.plan(3), "").cpu == name  # which a node must have to time for it
        assert ledger.store.database.run("SELECT DISTINCT device FROM workloads") == [(name,)]


def test_migrations_run_in_order_and_a_failed_one_changes_nothing(tmp_path, monkeypatch):
    with opened(path := tmp_path / "store.sqlite") as ledger:
        add_job(ledger)
    later = [*schema.MIGRATIONS, "CREATE TABLE extra (x)", "INSERT INTO extra VALUES (1); nonsense"]
    monkeypatch.setattr(schema, "MIGRATIONS", later)
    monkeypatch.setattr(schema, "VERSION", len(later))
    with pytest.raises(sqlite3.OperationalError):
        database.Database(path)
    later[-1] = "INSERT INTO extra VALUES (2)"
    with opened(path) as ledger:
        assert ledger.store.database.run("SELECT x FROM extra") == [(2,)]
        assert list(ledger.jobs) == [1]


def test_a_newer_store_is_refused_untouched(deck):
    deck.home.create()
    with opened(deck.home.store) as ledger:
        ledger.store.database.run("PRAGMA user_version = 99")
    before = files(deck)
    assert "schema 99, from a newer Tunedeck" in deck.refusal("status")
    assert files(deck) == before


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: b"junk" + data[4:], lambda data: data[:8192] + b"\xff" * (len(data) - 8192)],
    ids=["emptied", "header", "pages"],
)
def test_a_damaged_store_is_reported_kept_and_restored_from_the_backup(deck, damage):
    deck.configure(backup_seconds=0.2)
    with opened(deck.home.store) as ledger:
        add_job(ledger, paused=True)
    deck.client.ping()
    until(backup_path(deck.home.store).exists)
    assert "daemon stop" in deck.refusal("daemon", "restore")
    deck.cli("daemon", "stop")
    deck.home.store.write_bytes(damaged := damage(deck.home.store.read_bytes()))
    (deck.home.jobs / "2").mkdir()

    assert "`tunedeck daemon restore`" in deck.refusal("status")
    assert deck.home.store.read_bytes() == damaged
    aside = Path(deck.json("daemon", "restore")["set_aside"])
    assert (aside / "store.sqlite").read_bytes() == damaged
    assert (aside / "2").is_dir()
    assert [job.name for job in deck.client.jobs()] == ["job1"]


def test_damage_found_later_stops_the_daemon_and_spares_the_backup(deck):
    deck.configure(backup_seconds=0.2)
    with opened(deck.home.store) as ledger:
        add_job(ledger, paused=True)
        ledger.store.database.run("CREATE TABLE bulk AS SELECT zeroblob(?)", database.CHECK_AT_START_BYTES)
    backup_path(deck.home.store).write_text("the last good copy")
    with deck.home.store.open("r+b") as file:
        file.seek(database.CHECK_AT_START_BYTES // 2)
        file.write(b"\xff" * 16384)
    deck.cli("daemon", "start")
    until(lambda: not deck.home.daemon_pid())
    assert "is damaged" in deck.refusal("status")
    assert backup_path(deck.home.store).read_text() == "the last good copy"
