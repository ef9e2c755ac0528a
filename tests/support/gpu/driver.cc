// A stand-in for NVIDIA's driver, runtime and NVML, so that leases and faults can be tested without a GPU.
// Memory is the host's, and a module is a shared library that the `nvcc` beside this file made. The folder $GPUS has a
// folder for each GPU, named INDEX-MODEL. A process with a context leaves a file there, and a file `fault` is an error.
#include <dirent.h>
#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <vector>

namespace fs = std::filesystem;
static const int NO_DEVICE = 100, ILLEGAL_ADDRESS = 700, NOT_FOUND = 6, TOO_SMALL = 7;
static int sticky;

static std::vector<fs::path> gpus() {
  std::set<fs::path> found(fs::directory_iterator(getenv("GPUS")), {});
  return {found.begin(), found.end()};
}
static std::string uuid(long index) { return "GPU-" + std::string(8, 'a' + index); }
static long index_of(const char* name) {
  for (long at = 0; name && at < (long)gpus().size(); at++)
    if (uuid(at) == name) return at;
  return -1;
}
static long own() { return index_of(getenv("CUDA_VISIBLE_DEVICES")); }
static int context() {
  static bool open;
  if (!open && own() < 0) return NO_DEVICE;
  if (!open) std::ofstream(gpus()[own()] / std::to_string(getpid()));
  open = true;
  return sticky;
}
static double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }
struct Process { unsigned pid; unsigned long long memory; unsigned instance, compute; };
struct Launch { unsigned grid[3], block[3]; };

extern "C" {
int cudaGetDeviceCount(int* count) { return (*count = own() >= 0) ? 0 : NO_DEVICE; }
int cudaGetDevice(int* device) { return *device = 0; }
int cudaSetDevice(int) { return context(); }
int cudaMalloc(void** at, size_t size) { return context() ?: posix_memalign(at, 256, size + 256); }
int cudaMemGetInfo(size_t* free, size_t* total) { return *free = *total = 1l << 34, context(); }
int cudaDeviceGetAttribute(int* value, int which, int) { return *value = which == 75 ? 7 : 5, 0; }  // its capability
int cudaFree(void* at) { return free(at), 0; }
int cudaMemcpyAsync(void* to, void* from, size_t size, int, void*) { return memcpy(to, from, size), sticky; }
int cudaStreamSynchronize(void*) { return sticky; }
int cudaEventCreate(double** event) { return *event = new double, 0; }
int cudaEventDestroy(double* event) { return delete event, 0; }
int cudaEventRecord(double* event, void*) { return *event = now(), 0; }
int cudaEventSynchronize(void*) { return 0; }
int cudaEventElapsedTime(float* ms, double* start, double* end) { return *ms = (*end - *start) * 1000, 0; }
int cudaGetLastError() { return sticky; }
int cudaPeekAtLastError() { return sticky; }
const char* cudaGetErrorString(int code) { return code == NO_DEVICE ? "no CUDA-capable device" : "an illegal memory access"; }
const char* cudaGetErrorName(int code) { return cudaGetErrorString(code); }
int cuGetErrorName(int code, const char** text) { return *text = cudaGetErrorString(code), 0; }
int cuGetErrorString(int code, const char** text) { return cuGetErrorName(code, text); }
int cuModuleLoadData(void** module, const char* image) {
  int file = memfd_create("module", 0);  // stays open, so that no two modules have one name
  if (write(file, image + 8, *(long*)image) < 0) return 1;
  *module = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
  return context() ?: !*module;
}
int cuModuleUnload(void*) { return 0; }
int cuModuleGetFunction(void** function, void* module, const char* name) {
  return *function = new std::pair(dlsym(module, "launch"), dlsym(module, name)), 0;
}
int cuLaunchKernelEx(Launch* how, std::pair<void*, void*>* function, void** args, void**) {
  static fs::path fault = gpus()[own()] / "fault";
  if (!unlink(fault.c_str())) sticky = ILLEGAL_ADDRESS;
  if (!sticky) ((void (*)(void*, Launch*, void**))function->first)(function->second, how, args);
  return sticky;
}
#define UNUSED(name) int name() { return puts("the stand-in has no " #name), fflush(stdout), 1; }
UNUSED(cuDeviceGetName) UNUSED(cuFuncSetAttribute) UNUSED(cuTensorMapEncodeTiled)
UNUSED(cudaFreeHost) UNUSED(cudaGetDeviceProperties) UNUSED(cudaGraphDestroy) UNUSED(cudaGraphExecDestroy)
UNUSED(cudaGraphInstantiate) UNUSED(cudaGraphLaunch) UNUSED(cudaMallocHost)
UNUSED(cudaMemcpyPeerAsync) UNUSED(cudaStreamBeginCapture) UNUSED(cudaStreamCreate) UNUSED(cudaStreamCreateWithFlags)
UNUSED(cudaStreamDestroy) UNUSED(cudaStreamEndCapture) UNUSED(cudaStreamWaitEvent)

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
