// The runtime that a build carries, behind interface.h. services/runtime_kit.py compiles this against the job's TVM.
#include <malloc.h>

#include "folders.h"
#include "interface.h"
#include "machine.h"
#include "model.h"
#include "open_requests.h"
#include "requests.h"

namespace tunedeck {

// Arrays as C sees them. `described` has their names, if they have any.
struct Tensors : tunedeck_model::Outputs {
  explicit Tensors(Arrays own, const Json* described = nullptr) : arrays(std::move(own)), names(arrays.size()) {
    if (described && arrays.size() != described->items.size()) fail("The build's library does not fit its manifest.");
    for (size_t at = 0; at < arrays.size(); at++) {
      const Array& array = arrays[at];
      if (described) names[at] = described->items[at]["name"].text;
      tensors.push_back(
          {names[at].c_str(), array.dtype.c_str(), int(array.shape.size()), array.shape.data(), array.data});
    }
    count = tensors.size();
    items = tensors.data();
  }
  ~Tensors() {  // the next run may use the buffers again, so it waits for the work that the caller has queued
    if (stream && !arrays.empty()) arrays[0].gpu->clean_up([&] { Gpu::order(stream, nullptr); });
  }
  void* stream = nullptr;
  Arrays arrays;
  std::vector<std::string> names;
  std::vector<tunedeck_tensor> tensors;
};

Arrays without_data(const Json& manifest, const std::string& side) {
  Arrays found;
  for (const Json& tensor : manifest[side].items) {
    Array array{tensor["dtype"].text, tensor["shape"].sizes()};
    for (size_t axis = 0; axis < array.shape.size(); axis++) {
      auto differs = [&](const Json& shape) {
        return shape[side].items[found.size()].sizes()[axis] != array.shape[axis];
      };
      const auto& shapes = manifest["shapes"].items;
      const auto& sizes = tensor["sizes"].items;
      if (axis < sizes.size() && !sizes[axis].text.empty()) array.shape[axis] = -1;
      if (!dim_of(tensor, axis).empty() || std::any_of(shapes.begin(), shapes.end(), differs)) array.shape[axis] = -1;
    }
    found.push_back(array);
  }
  return found;
}

Json manifest_from(const std::string& text) {
  Json manifest = parsed(text);
  if (manifest["shapes"].items.empty()) fail("The manifest is damaged, or of an earlier release. Build the job again.");
  return manifest;
}

// The private libraries that this one is bound to. A model's library and the back end for CUDA call into them too.
std::vector<void*> tvm_libraries() {
  std::vector<void*> handles;
  for (void* function : function_of_each_library()) {
    Dl_info about;
    dladdr(function, &about);
    handles.push_back(dlopen(about.dli_fname, RTLD_LAZY | RTLD_NOLOAD));
  }
  return handles;
}

// NVIDIA's runtime keeps its name, so it is shared with a torch that has loaded its own.
bool load_cuda_back_end(const RuntimeFolder& folder) {
  const std::string nvidia = folder.starting_with("libcudart.so"), back_end = folder.starting_with("libtvm_runtime_cuda");
  if (!nvidia.empty() && !dlopen(nvidia.c_str(), RTLD_LAZY | RTLD_NOLOAD)) folder.load(nvidia, {}, /*keeps_name=*/true);
  if (!back_end.empty()) folder.load(back_end, tvm_libraries());
  if (!has_cuda()) fail("The build is for an NVIDIA GPU, and this runtime is not. Fetch the build with --with-runtime.");
  return true;
}

// Checks this machine. Gives null for a CPU's build.
std::shared_ptr<Gpu> opened_device(const Json& manifest, const std::string& runtime_folder) {
  require_cpu(manifest);
  require_tvm(manifest, TUNEDECK_TVM);
  if (manifest["target"]["kind"].text != "cuda") return nullptr;
  Gpu::require_driver();
  [[maybe_unused]] static const bool once = load_cuda_back_end(RuntimeFolder(runtime_folder));
  require_gpu(manifest, gpu_capability());
  require_nvidia_libraries(manifest);
  return std::make_shared<Gpu>();
}

class Build final : public tunedeck_model {
 public:
  Build(const std::string& folder, const std::string& runtime_folder, const tunedeck_options& options)
      : text_(text_of(folder + "/manifest.json")),
        gpu_(opened_device(manifest_, runtime_folder)),
        file_(loaded(folder + "/" + manifest_["file"].text, manifest_["file_checksum"].text, tvm_libraries())) {
    Gpu::Current current(gpu_.get());
    ForkGate::Pass pass(!gpu_);
    model_ = std::make_unique<Model>(file_->path, manifest_, gpu_.get(), options);
    if (has_open_sizes(manifest_)) open_.emplace(manifest_, [this](const Arrays& own) { return model_->run_open(own); });
    if (auto span = manifest_["file_weights"].sizes(); !span.empty()) file_->discard(span[0], span[1]);  // TVM has a copy
  }

  const tunedeck_description* describe() const override { return &description_; }

  Tensors* run(const tunedeck_tensor* inputs, int count) override {
    Gpu::Current current(gpu_.get());
    return new Tensors(open_ ? open_->answer(inputs, count) : to_host_.answer(inputs, count), &manifest_["outputs"]);
  }

  Tensors* run_on_gpu(const tunedeck_tensor* inputs, int count, void* stream) override {
    if (!gpu_) fail("The build is for a CPU, so it has no tensors on a GPU. Use tunedeck_run.");
    Gpu::Current current(gpu_.get());
    Gpu::order(stream, nullptr);
    auto outputs = std::make_unique<Tensors>(to_gpu_.answer(inputs, count), &manifest_["outputs"]);
    Gpu::order(nullptr, stream);
    outputs->stream = stream;
    return outputs.release();
  }

  void release() override {
    if (gpu_ && gpu_->is_forked()) return;  // TVM would end the process as it freed GPU memory
    {
      ForkGate::Pass pass(!gpu_);
      model_.reset();
      free_pooled_memory();
    }
    delete this;
    malloc_trim(0);  // or glibc keeps the weights' memory, unless it is at the top of its heap
  }

  Tensors* run_shape(int shape, void* const* inputs) override {
    Arrays arrays = model_->input_buffers(shape);
    for (Array& array : arrays) array.data = static_cast<char*>(*inputs++);
    return new Tensors(model_->run(shape, arrays, nullptr));
  }

  Tensors* launch(int shape) override {
    Arrays outputs = model_->launch(shape);
    for (Array& output : outputs)
      if (!output.gpu) output = output.copied_to(gpu_.get());
    return new Tensors(outputs);
  }

  void* input_address(int shape, int input) override { return model_->input_buffers(shape)[input].data; }

 private:
  Requests requests_to(Gpu* place) {
    auto run = [this, place](size_t shape, const Arrays& arrays) { return model_->run(shape, arrays, place); };
    return {manifest_, gpu_.get(), run};
  }

  const std::string text_;
  const Json manifest_ = manifest_from(text_);
  const Tensors inputs_{without_data(manifest_, "inputs"), &manifest_["inputs"]};
  const Tensors outputs_{without_data(manifest_, "outputs"), &manifest_["outputs"]};
  const tunedeck_description description_{inputs_, outputs_, text_.c_str()};
  const std::shared_ptr<Gpu> gpu_;
  const std::unique_ptr<LoadedLibrary> file_;
  std::unique_ptr<Model> model_;
  std::optional<OpenRequests> open_;
  const Requests to_host_ = requests_to(nullptr), to_gpu_ = requests_to(gpu_.get());
};

}  // namespace tunedeck

extern "C" __attribute__((visibility("default"))) tunedeck_entry entry __asm__(TUNEDECK_ENTRY);
tunedeck_model* entry(const char* folder, const char* runtime_folder, const tunedeck_options& options) {
  return new tunedeck::Build(folder, runtime_folder, options);
}
