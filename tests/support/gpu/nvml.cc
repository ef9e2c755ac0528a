// A stand-in for NVML. See machine.h.
#include "machine.h"

static const int NOT_FOUND = 6, TOO_SMALL = 7;
struct Process { unsigned pid; unsigned long long memory; unsigned instance, compute; };

extern "C" {
// A handle is the GPU's index plus one.
int nvmlInitWithFlags(int) { return 0; }
const char* nvmlErrorString(int) { return "an error"; }
int nvmlDeviceGetCount_v2(unsigned* count) { return *count = gpus().size(), 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, long* gpu) { return *gpu = index + 1, 0; }
int nvmlDeviceGetHandleByUUID(const char* name, long* gpu) { return (*gpu = index_of(name) + 1) ? 0 : NOT_FOUND; }
int nvmlDeviceGetUUID(long gpu, char* text, unsigned) { return strcpy(text, uuid(gpu - 1).c_str()), 0; }
int nvmlDeviceGetName(long gpu, char* text, unsigned) { return strcpy(text, gpus()[gpu - 1].filename().c_str() + 2), 0; }
int nvmlDeviceGetCudaComputeCapability(long, int* major, int* minor) { return *major = 7, *minor = 5, 0; }
int nvmlDeviceGetUtilizationRates(long, unsigned* rates) { return rates[0] = 37, 0; }
int nvmlDeviceGetMemoryInfo(long, unsigned long long* bytes) { return bytes[0] = 1ull << 34, bytes[2] = 1 << 30, 0; }
int nvmlDeviceGetTemperature(long, int, unsigned* celsius) { return *celsius = 83, 0; }
int nvmlDeviceGetCurrentClocksEventReasons(long, unsigned long long* reasons) { return *reasons = 0x21, 0; }
int nvmlDeviceGetComputeRunningProcesses_v3(long gpu, unsigned* count, Process* found) {
  unsigned room = *count;
  *count = 0;
  for (auto& file : fs::directory_iterator(gpus()[gpu - 1])) {
    unsigned pid = atoi(file.path().filename().c_str());
    std::string state;
    std::ifstream("/proc/" + std::to_string(pid) + "/stat") >> state >> state >> state;
    if (pid && !state.empty() && state != "Z" && (*count)++ < room) found[*count - 1] = {pid, 1 << 29};
  }
  return *count > room ? TOO_SMALL : 0;
}
}
