"""Scripts for the `worker` file of the `faults` fixture."""


def slowed(purpose, seconds):
    """Timings of kernels whose file's name starts with `purpose` come out as the expression `seconds`."""
    return f"""
if call["method"] == "open":
    from tunedeck_child.worker import kernels
    def time(self, kernel, *rest, real=kernels.KernelService.time):
        if kernel.path.name.startswith({purpose!r}):
            return kernels.Timing({seconds}, None, 0, 0)
        return real(self, kernel, *rest)
    kernels.KernelService.time = time
"""


def spoiled(record, how):
    """A whole model that is built with this (task, hash) is `wrong`, or its build ends in a `crash`."""
    return f"""
if call["method"] == "compile" and {record!r} in [(r["task"], r["hash"]) for r in call["args"].get("records") or ()]:
    os.abort() if {how!r} == "crash" else open(call["args"]["folder"] + "/spoiled", "w").close()
if call["method"] == "check":
    from tunedeck_child.worker.run_library import Library
    Library.real = getattr(Library, "real", Library.outputs)
    added = os.path.exists(call["args"]["folder"] + "/spoiled")
    Library.outputs = lambda self: [output + added for output in self.real()]
"""


def slow_builds(condition):
    """Whole models take a thousand times as long where that expression, of their `folder`, is true."""
    return f"""
if call["method"] == "open":
    from tunedeck_child.worker.building import Building
    def time(self, folder, real=Building.time, **rest):
        return real(self, folder, **rest) * (1000 if {condition} else 1)
    Building.time = time
"""
