"""Whether a logout would end the daemon, from made-up /proc and systemd's files, and what the user is told."""

import getpass
import os
import pwd

import pytest
from msgspec.structs import replace

from tests.support.daemons import add_paused_jobs
from tests.tuned.resources.test_machine import write
from tui.cli import announcing
from tuned.host import logout

NOBODY = pwd.getpwnam("nobody")
LOGIN = f"/user.slice/user-{NOBODY.pw_uid}.slice/session-4.scope"
SERVICE = f"/user.slice/user-{os.getuid()}.slice/user@{os.getuid()}.service/tunedeck.service"
ETC, RUN, USR = (f"{folder}/systemd/logind.conf" for folder in ("etc", "run", "usr/lib"))
YES, NO = "KillUserProcesses = yes", "KillUserProcesses=no"


@pytest.mark.parametrize(
    ("group", "files", "why"),
    [
        (LOGIN, {ETC: f"#{YES}"}, None),
        (LOGIN, {f"{ETC}.d/a.conf": YES}, "logind"),
        (LOGIN, {USR: YES}, "logind"),
        (LOGIN, {USR: YES, ETC: ""}, None),
        (LOGIN, {ETC: NO, f"{USR}.d/a.conf": YES}, "logind"),
        (LOGIN, {f"{ETC}.d/a.conf": NO, f"{RUN}.d/b.conf": YES}, "logind"),
        (LOGIN, {f"{ETC}.d/a.conf": "", f"{USR}.d/a.conf": YES}, None),
        (LOGIN, {ETC: f"{YES}\nKillExcludeUsers=nobody\nKillExcludeUsers=root"}, None),
        (LOGIN, {ETC: f"KillExcludeUsers=nobody\nKillExcludeUsers=\n{YES}"}, "logind"),
        (LOGIN, {ETC: f"{NO}\nKillOnlyUsers=root nobody"}, "logind"),
        (LOGIN, {ETC: f"{YES}\nKillOnlyUsers=daemon"}, None),
        (LOGIN, {ETC: YES, "var/lib/systemd/linger/nobody": ""}, "logind"),
        ("/user.slice/user-0.slice/session-4.scope", {ETC: YES}, None),
        (SERVICE, {}, "lingering"),
        (SERVICE, {ETC: YES, f"var/lib/systemd/linger/{getpass.getuser()}": ""}, None),
        ("/system.slice/slurmstepd.scope/job_12/step_extern/user/task_0", {}, "Slurm"),
        ("/system.slice/slurmd.service", {"proc/7/environ": "A=1\0SLURM_JOB_ID=12\0"}, "Slurm"),
    ],
)
def test_whether_a_logout_would_end_a_process(tmp_path, group, files, why):
    risk = logout.risk(7, write(tmp_path, {"run/systemd/system": "", "proc/7/cgroup": f"0::{group}", **files}))
    assert why in risk.why if why else risk is None


def test_a_daemon_in_a_slurm_job_keeps_to_its_cores_and_does_not_say_that_one_can_log_out(deck, capsys):
    add_paused_jobs(deck.home, "m")
    deck.env |= {"SLURM_JOB_ID": "12", "SLURM_CPUS_ON_NODE": "1"}
    deck.cli("daemon", "start")
    assert len(deck.client.devices()[0].cores) == 1
    job = replace(deck.client.job(1), paused=False, stage="tuning")
    announcing.announce(deck.client, job, as_json=False, no_wait=True)
    told = capsys.readouterr().out
    assert "You can log out" not in told
    assert "A logout would end the daemon: it was started in a Slurm job" in told
    assert "`tunedeck run`" in told
