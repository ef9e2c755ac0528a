"""The parts of the daemon that requests reach."""

from dataclasses import dataclass

from protocol.state import Device

from ..host.reserve import Reserve
from ..host.usage import UsageMeter
from ..jobs.compare.turns import Turns
from ..jobs.tidying import Tidier
from ..processes.launcher import Launcher
from ..resources.disk import Disk
from ..resources.in_flight import InFlight
from ..store.ledger import Ledger
from .commands import Commands


@dataclass(frozen=True)
class Parts:
    ledger: Ledger
    launcher: Launcher
    in_flight: InFlight
    disk: Disk
    reserve: Reserve
    tidier: Tidier
    meter: UsageMeter
    stall_seconds: float
    keep_builds: int

    @property
    def turns(self) -> Turns:
        return Turns(self.launcher, self.in_flight, self.disk)

    def devices(self) -> list[Device]:
        launcher = self.launcher
        elsewhere = [*launcher.trackers.listed(), *launcher.clusters.listed()]
        return [launcher.cpu.listed(), *launcher.gpu_leases.listed(), *elsewhere]

    def commands(self, who: str) -> Commands:
        return Commands(self.ledger, self.launcher.gpu_leases.gpus, self.stall_seconds, who)
