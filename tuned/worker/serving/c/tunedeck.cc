// libtunedeck.so: the calls of tunedeck.h. It has nothing of TVM, and hands each build to the runtime that it carries.
#include "arrays.h"
#include "folders.h"
#include "interface.h"

namespace tunedeck {
constexpr unsigned MOST_THREADS = 1024;
thread_local char last_error[4096];

template <class Work>
auto guarded(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& error) {
    snprintf(last_error, sizeof last_error, "%s", error.what());
    return nullptr;
  }
}

tunedeck_model& given(const tunedeck_model* model) {
  if (!model) fail("There is no model.");
  return *const_cast<tunedeck_model*>(model);
}

// The build's own, or else the one that this library came with.
std::string runtime_folder_for(const std::string& build) {
  if (!access((build + "/runtime" + RuntimeFolder::LIST).c_str(), F_OK)) return build + "/runtime";
  Dl_info own;
  dladdr(reinterpret_cast<void*>(&runtime_folder_for), &own);
  const std::string path = real_path(own.dli_fname);
  return path.substr(0, path.rfind('/'));
}

// A runtime's name has a digest of all that it is made of, so the builds that carry the same one share it.
tunedeck_entry& entry_of(const RuntimeFolder& folder) {
  const std::string own = folder.starting_with("libtunedeck-");
  if (own.empty()) fail("The build's runtime is damaged, or it is being replaced.");
  void* runtime = dlopen(own.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (!runtime) {
    std::vector<void*> tvm;
    for (auto name = folder.names().begin(); *name != own; name++) tvm.push_back(folder.load(*name, tvm));
    runtime = folder.load(own, tvm, /*keeps_name=*/true);
  }
  void* entry = dlsym(runtime, TUNEDECK_ENTRY);
  if (!entry) fail("The build's runtime is of another release of Tunedeck. Use the libtunedeck.so that came with it.");
  return *reinterpret_cast<tunedeck_entry*>(entry);
}

}  // namespace tunedeck
using namespace tunedeck;

const char* tunedeck_last_error() { return last_error; }

tunedeck_model* tunedeck_load(const char* folder) { return tunedeck_load_with(folder, nullptr); }

tunedeck_model* tunedeck_load_with(const char* folder, const tunedeck_options* options) {
  return guarded([&] {
    if (options && std::max<unsigned>(options->threads, options->concurrency) > MOST_THREADS)
      fail("threads and concurrency must be from 0 to ", MOST_THREADS, ".");
    const std::string build = real_path(folder ? folder : ""), runtime = runtime_folder_for(build);
    return entry_of(RuntimeFolder(runtime))(build.c_str(), runtime.c_str(), options ? *options : tunedeck_options{});
  });
}

const tunedeck_description* tunedeck_describe(const tunedeck_model* model) {
  return guarded([&] { return given(model).describe(); });
}

tunedeck_tensors* tunedeck_run(tunedeck_model* model, const tunedeck_tensor* inputs, int count) {
  return guarded([&] { return given(model).run(inputs, count); });
}

tunedeck_tensors* tunedeck_run_on_gpu(tunedeck_model* model, const tunedeck_tensor* inputs, int count, void* stream) {
  return guarded([&] { return given(model).run_on_gpu(inputs, count, stream); });
}

void tunedeck_free_outputs(tunedeck_tensors* outputs) { delete static_cast<tunedeck_model::Outputs*>(outputs); }

void tunedeck_free(tunedeck_model* model) {
  if (model) model->release();
}

uint64_t tunedeck_bytes(const tunedeck_tensor* tensor) {
  if (!tensor || !tensor->dtype || tensor->rank < 0 || (tensor->rank && !tensor->shape)) return 0;
  Array array{tensor->dtype, {tensor->shape, tensor->shape + tensor->rank}};
  return std::any_of(array.shape.begin(), array.shape.end(), [](int64_t size) { return size < 0; }) ? 0 : array.bytes();
}

// These are for ../carried.py.
#pragma GCC visibility push(default)
extern "C" tunedeck_tensors* tunedeck_run_shape(tunedeck_model* model, int shape, void* const* inputs) {
  return guarded([&] { return model->run_shape(shape, inputs); });
}

extern "C" tunedeck_tensors* tunedeck_launch(tunedeck_model* model, int shape) {
  return guarded([&] { return model->launch(shape); });
}

extern "C" void* tunedeck_input_address(tunedeck_model* model, int shape, int input) {
  return model->input_address(shape, input);
}
#pragma GCC visibility pop
