"""Machines that are not there. A process that is moved to one of their cores stays where it was."""

from tuned.resources.cpu import Cpu
from tuned.rules.topology import Core, Topology


def topology_of(physical, siblings=1, in_cache=None, in_node=None):
    """Numbered as Linux does: the first logical CPU of every core, and then the second."""
    in_cache, in_node = in_cache or physical, in_node or physical
    return Topology(
        Core(core // in_node, core - core % in_cache, core, core + layer * physical)
        for core in range(physical)
        for layer in range(siblings)
    )


def cpu_of(cores, **settings):
    return Cpu(topology_of(cores), **settings)
