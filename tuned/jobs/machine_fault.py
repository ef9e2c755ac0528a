"""A fault of the tool chain or the device, for which no schedule, record or model is to blame."""

from protocol.errors import TunedeckError


class MachineFault(TunedeckError):
    """It ends the job's tuning or its build."""

    def __init__(self, symptom: str, error: str) -> None:
        advice = "Mend that, and then `tunedeck retry` the job or build it again. No budget is lost."
        super().__init__(f"The tool chain or the device is broken: {symptom}. {error.strip()}\n{advice}")
