"""What a container or a server lets us use, from made-up /proc and /sys."""

import pytest

from tuned import cgroup
from tuned.resources import machine

GB = 1 << 30


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return root


@pytest.mark.parametrize(
    ("groups", "files", "limits"),
    [
        ("0::/", {"cpu.max": "800000 100000", "memory.max": 16 * GB}, (8, 16 * GB)),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, (None, None)),
        ("0::/a/b", {"a/cpu.max": "250000 100000", "a/b/cpu.max": "max 100000", "a/memory.high": GB}, (2, GB)),
        ("0::/", {"cpu.max": "50000 100000"}, (1, None)),
        (
            "4:memory:/docker/1\n2:cpu,cpuacct:/docker/1",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": 400000,
                "cpu,cpuacct/cpu.cfs_period_us": 100000,
                "memory/memory.limit_in_bytes": 2 * GB,
            },
            (4, 2 * GB),
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, (None, None)),
    ],
)
def test_the_tightest_limit_above_us_holds(tmp_path, groups, files, limits):
    root = write(tmp_path, {"proc/self/cgroup": groups} | {f"sys/fs/cgroup/{k}": v for k, v in files.items()})
    assert (cgroup.cpu_limit(root), cgroup.memory_limit(root)) == limits


def test_a_container_with_8_cpus_on_a_host_with_224_takes_the_8_that_are_least_busy(monkeypatch):
    monkeypatch.setattr(cgroup, "cpu_limit", lambda: 8)
    monkeypatch.setattr(machine.psutil, "cpu_percent", lambda *_, **__: [5 if c // 8 == 20 else 90 for c in range(224)])
    assert machine.within_quota(list(range(224))) == list(range(160, 168))
    assert machine.within_quota([3, 4]) == [3, 4]


def test_siblings_caches_and_nodes_are_read(tmp_path):
    for cpu in range(8):
        core, node = cpu % 4, cpu % 4 // 2
        files = {"topology/thread_siblings_list": f"{core},{core + 4}", f"node{node}/online": 1}
        files |= {"cache/index0/shared_cpu_list": cpu, "cache/index3/shared_cpu_list": f"{2 * node}-{2 * node + 1}"}
        write(tmp_path / f"cpu{cpu}", files)
    seats = machine.topology(range(8), tmp_path).seats(2)
    assert [(seat.cores, seat.zone) for seat in seats] == [((0, 1), {0, 1, 4, 5}), ((2, 3), {2, 3, 6, 7})]


def arm_listing(*parts):
    """As Linux lists cores of these kinds."""
    fields = "CPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x3\nCPU part\t: {}\nCPU revision\t: 1\n"
    return "\n".join(f"processor\t: {at}\nFeatures\t: fp asimd\n{fields.format(part)}" for at, part in enumerate(parts))


@pytest.mark.parametrize(
    ("listing", "name"),
    [
        (arm_listing("0xd0c", "0xd0c"), "aarch64 (0x41/0xd0c r3p1)"),
        (arm_listing("0xd40"), "aarch64 (0x41/0xd40 r3p1)"),
        (arm_listing("0xd0b", "0xd05", "0xd05"), "aarch64 (0x41/0xd05 r3p1, 0x41/0xd0b r3p1)"),
        ("model name\t: ARMv8 Processor\n" + arm_listing("0xd42"), "ARMv8 Processor (0x41/0xd42 r3p1)"),
        ("processor\t: 0\ncpu family\t: 26\nmodel name\t: AMD EPYC\n", "AMD EPYC"),
    ],
)
def test_each_cpu_has_a_name_of_its_own(tmp_path, monkeypatch, listing, name):
    monkeypatch.setattr(machine, "CPUINFO", write(tmp_path, {"cpuinfo": listing}) / "cpuinfo")
    monkeypatch.setattr(machine.platform, "machine", lambda: "aarch64")
    assert machine.cpu_model() == name
