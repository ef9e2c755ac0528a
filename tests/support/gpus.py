"""GPUs that are not there, under TVM's real CUDA runtime and the real NVML binding. See gpu/driver.cc."""

import contextlib
import os
import subprocess
from pathlib import Path

SOURCES = Path(__file__).with_name("gpu")


def build_driver(folder, cuda=13):
    """The driver, NVML and that version of the CUDA runtime, as one library."""
    (folder / "versions").write_text(f"libcudart.so.{cuda} {{ global: cuda*; }};")
    library = ["-shared", "-fPIC", f"-Wl,--version-script={folder / 'versions'}", "-o", folder / "libcuda.so.1"]
    sources = [SOURCES / "driver.cc", SOURCES / "nvml.cc"]
    subprocess.run(["g++", "-std=c++17", "-w", f"-DRUNTIME={cuda}", *sources, *library], check=True)
    for name in (f"libcudart.so.{cuda}", "libnvidia-ml.so.1"):
        (folder / name).symlink_to("libcuda.so.1")
    return folder


class Gpus:
    def __init__(self, driver, folder, *models):
        self._folders = [folder / f"{index}-{model}" for index, model in enumerate(models)]
        self.uuids = [f"GPU-{chr(ord('a') + index) * 8}" for index in range(len(models))]
        for each in self._folders:
            each.mkdir(parents=True)
        self.env = {"GPUS": str(folder), "LD_LIBRARY_PATH": str(driver), "PATH": f"{SOURCES}:{os.environ['PATH']}"}
        self.env["TVM_CUDA_COMPILE_MODE"] = "nvcc"  # the stand-in driver cannot run what NVRTC makes

    def contexts(self, index):
        """The process ids that have ever opened one."""
        return {int(path.name) for path in self._folders[index].glob("[0-9]*")}

    def fault(self, index):
        (self._folders[index] / "fault").touch()

    @contextlib.contextmanager
    def stranger(self, index):
        with subprocess.Popen(["sleep", "600"]) as process:
            (self._folders[index] / str(process.pid)).touch()
            try:
                yield process
            finally:
                process.kill()
