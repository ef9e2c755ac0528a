"""Finding a GPU by its UUID, under the number that CUDA gives it in this process."""

import ctypes
import os

from ..wire.errors import Refusal

WARM_UP_CALLS = 5  # the first ones load kernels, choose algorithms and let TorchScript optimise


def device_number(uuid: str) -> int:
    """Hides the other GPUs if it still can: CUDA reads its variable once, and the model may have started it."""
    os.environ["CUDA_VISIBLE_DEVICES"] = uuid
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise Refusal("NVIDIA's driver library, libcuda.so.1, cannot be loaded") from error
    count, device, found = ctypes.c_int(), ctypes.c_int(), ctypes.create_string_buffer(16)
    if code := driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)):
        raise Refusal(f"CUDA does not start on {uuid} (error {code})")
    # The first version names a MIG instance's whole GPU.
    read_uuid = getattr(driver, "cuDeviceGetUuid_v2", None) or driver.cuDeviceGetUuid
    wanted = uuid.partition("-")[2].replace("-", "").lower()
    for number in range(count.value):
        failed = driver.cuDeviceGet(ctypes.byref(device), number) or read_uuid(found, device)
        if not failed and found.raw.hex() == wanted:
            return number
    raise Refusal(f"the model started CUDA while CUDA_VISIBLE_DEVICES hid {uuid}")
