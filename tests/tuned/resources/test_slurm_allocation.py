"""What a process takes of a node where Slurm enforces nothing."""

import os

import pytest

from tuned.resources import machine, slurm

NODE = list(range(64))


@pytest.mark.parametrize(
    ("variables", "cores", "megabytes"),
    [
        ({}, 64, None),
        ({"CPUS_ON_NODE": 8, "CPUS_PER_TASK": 2, "MEM_PER_NODE": 512}, 8, 512),
        ({"CPUS_ON_NODE": 4, "MEM_PER_CPU": 100}, 4, 400),
        ({"CPUS_ON_NODE": 64, "MEM_PER_NODE": 0}, 64, None),
        ({"CPUS_ON_NODE": 2, "MEM_PER_GPU": 300, "GPUS_ON_NODE": 2}, 2, 600),
        ({"JOB_CPUS_PER_NODE": "6(x2),3"}, 6, None),
        ({"CPUS_ON_NODE": 8, "MEM_PER_NODE": 512, "STEP_TASKS_PER_NODE": "4(x2),2", "NODEID": 2}, 4, 256),
        ({"CPUS_ON_NODE": "many", "MEM_PER_NODE": "-1", "STEP_TASKS_PER_NODE": "0"}, 64, None),
    ],
)
def test_cores_and_memory_are_the_allocation_s(monkeypatch, variables, cores, megabytes):
    monkeypatch.setattr(os, "environ", {f"SLURM_{name}": str(value) for name, value in variables.items()})
    monkeypatch.setattr(machine.cgroup, "cpu_limit", lambda: None)
    monkeypatch.setattr(machine, "LOAD_SECONDS", 0.001)
    assert len(machine.within_quota(NODE)) == cores
    assert machine.memory_bytes() == megabytes << 20 if megabytes else slurm.memory_limit() is None
