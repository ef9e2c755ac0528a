"""Scripts for the `worker` file of the `faults` fixture. What one does at `open`, every forked process inherits."""


def slowed(purpose, seconds):
    """Timings of kernels whose file's name starts with `purpose` come out as the expression `seconds`."""
    return f"""
if call["method"] == "open":
    from tunedeck_child.worker.measure.kernel_runs import KernelRuns, TimeKernel, Timing
    def time(self, order: TimeKernel, real=KernelRuns.time_kernel):
        kernel = order.kernel
        return Timing({seconds}, None, 0, 0) if kernel.path.name.startswith({purpose!r}) else real(self, order)
    KernelRuns.time_kernel = time
"""


def spoiled(record, how):
    """A whole model that is built with this (task, hash) is `wrong`, or its build ends in a `crash`."""
    return f"""
used = [(each["task"], each["hash"]) for each in call["args"].get("records") or ()]
if call["method"] == "compile_build" and {record!r} in used:
    os.abort() if {how!r} == "crash" else open(call["args"]["folder"] + "/spoiled", "w").close()
if call["method"] == "check_build":
    from tunedeck_child.worker.run_library import Library
    Library.real = getattr(Library, "real", Library.outputs)
    added = os.path.exists(os.path.dirname(call["args"]["path"]) + "/spoiled")
    Library.outputs = lambda self: [output + added for output in self.real()]
"""


def slow_builds(condition):
    """Whole models take a thousand times as long where that expression, of their `folder`, is true."""
    return f"""
if call["method"] == "open":
    from tunedeck_child.worker.measure.build_runs import BuildRuns, TimeBuild
    def time(self, order: TimeBuild, real=BuildRuns.time_build):
        folder = str(order.path.parent)
        return real(self, order) * (1000 if {condition} else 1)
    BuildRuns.time_build = time
"""
