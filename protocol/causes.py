"""Why a job stops tuning; why a trial can fail, and what to do about each cause."""

ENDINGS = {
    "trials": "its trial budget is spent",
    "time": "its time budget is spent",
    "target_latency": "it reached its target latency",
    "converged": "it converged",
    "nothing_to_gain": "nothing is left to gain",
    "exhausted": "no schedule is left to try",
    "capped": "each task has had its trials",
    "outdone": "a library or another template is far ahead on the tasks that are left",
    "recorded": "its folder of records has a result for every task",
    "set_aside": "the tasks that are left are set aside",
    "lost_race": "it lost its group's race",
    "no_tuning": "it builds without tuning",
    "nothing_to_tune": "there is nothing to tune",
}
ADVICE = {
    "compile_error": "A few are normal: not every schedule can be lowered. If it is the linker that complains, "
    "`tunedeck doctor` checks the compiler.",
    "compile_crash": "TVM or LLVM died, or was killed for its memory. If `dmesg` shows that, use fewer threads.",
    "compile_timeout": "These schedules unroll too far for LLVM. The cost model learns to avoid them.",
    "run_error": "The kernel refused to run. If it cannot allocate, free some memory or use a smaller batch.",
    "run_crash": 'SIGILL means that the target has instructions which this CPU lacks: use target = "native". '
    "SIGSEGV is often a stack that is too small: raise `ulimit -s` and restart the daemon. "
    "On a remote device, its server's output has the signal.",
    "run_timeout": "These schedules are far slower than the best. If most are, other load is starving the job.",
    "wrong_answer": "TVM miscompiled these, and none is ever used. If most are wrong, try another engine or runtime.",
    "invalid_config": "These configs break a limit of the template or the device. Many are normal on a GPU.",
    "device_compile_error": "The device's own compiler refused these. If it refuses all, check its version.",
    "unknown_error": "The log does not say why these failed. The script's console output may.",
}
BY_TVM_NUMBER = {
    1: "invalid_config",
    2: "compile_error",
    3: "device_compile_error",
    4: "run_error",
    5: "wrong_answer",
    6: "compile_timeout",
    7: "run_timeout",
}


def advice(cause: str) -> str:
    return ADVICE.get(cause, "`tunedeck trials JOB --failed` has the errors in full.")


def tvm_number(cause: str) -> int:
    """The nearest of the error numbers in Ansor's and AutoTVM's logs."""
    near = {"compile_crash": "compile_error", "run_crash": "run_error"}.get(cause, cause)
    return next((number for number, name in BY_TVM_NUMBER.items() if name == near), 8)
