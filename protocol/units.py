"""How times are written: in the TUI, in commands' output, in logs and in findings."""

UNKNOWN = "-"


def latency(ms: float | None) -> str:
    if ms is None:
        return UNKNOWN
    value, unit = (ms * 1000, "us") if ms < 0.9995 else (ms, "ms")
    if ms >= 10_000:
        value, unit = ms / 1000, "s"
    if value < 1:
        return f"{value:.2g} {unit}" if value >= 0.1 else f"{value:.2f} {unit}" if value >= 0.01 else f"<.01 {unit}"
    return f"{value:.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 24:
        return f"{hours // 24}d{hours % 24:02}h"
    return f"{hours}h{minutes:02}m" if hours else f"{minutes}m{rest:02}s" if minutes else f"{rest}s"
