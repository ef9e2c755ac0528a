// Runs of a build's library, at one of its shapes or at open sizes. On a GPU each is one graph, as in ../../cuda_graph.py.
#pragma once
#ifdef TUNEDECK_RELAY
#include "relay.h"
#else
#include "relax.h"
#endif
#include "fork_gate.h"
#include "runner.h"
#include "threads.h"
#include "tunedeck.h"

namespace tunedeck {

// What one run at a time needs: TVM's executors, and a thread. TVM has a pool of threads for each thread that calls it,
// which a fork would leave without its workers, so no thread of the caller's may ever run a kernel.
class Lane {
 public:
  Lane(const std::string& path, const Json& manifest, Gpu* gpu, const Lane* first, std::function<int()> threads)
      : library_(path, manifest, gpu, first ? &first->library_ : nullptr), threads_(threads) {
    if (has_open_sizes(manifest)) return;
    for (size_t shape = 0; shape < manifest["shapes"].items.size(); shape++) {
      Shape& own = shapes_[shape];
      own.inputs = library_.inputs(shape);
      if (!manifest["cuda_graph"].number) continue;
      for (const Array& input : own.inputs)
        if (input.data) input.fill({});
      own.recorder = started();
      own.recorder->run([&] { record(*gpu, shape, own); });
      launch(shape);  // CUDA uploads a graph at its first launch
    }
  }
  ~Lane() {
    if (process_ != getpid()) runner_.release();
  }

  // They never move. One that nothing reads has no data.
  const Arrays& input_buffers(size_t shape) const { return shapes_.at(shape).inputs; }

  // Runs on what those buffers hold. The next launch overwrites its outputs.
  Arrays launch(size_t shape) {
    if (const Shape& own = shapes_.at(shape); own.graph) {
      Gpu::call("cuGraphLaunch", own.graph.get(), nullptr);
      return own.outputs;
    }
    runner().run([&] { library_.run(shape); });
    return library_.outputs(shape);
  }

  Arrays answer(const Arrays& arrays) {
    Arrays outputs;
    runner().run([&] { outputs = library_.answer(arrays); });
    return outputs;
  }

 private:
  struct Shape {
    Arrays inputs, outputs;
    // A graph keeps the addresses of its kernels' workspace, which TVM takes from a pool of the recording thread's.
    std::unique_ptr<Runner> recorder;
    std::shared_ptr<void> storage, graph;
  };

  Runner& runner() {
    if (process_ != getpid()) {
      runner_.release();  // a fork has none of its parent's threads
      runner_ = started();
      process_ = getpid();
    }
    return *runner_;
  }

  std::unique_ptr<Runner> started() const {
    auto runner = std::make_unique<Runner>();
    runner->run([&] { start_thread_pool(threads_()); });
    return runner;
  }

  void record(Gpu& gpu, size_t shape, Shape& own) {
    library_.run(shape);
    if (library_.has_own_graphs()) return;  // it has just captured them, and a graph cannot be captured again
    own.storage = library_.keep_storage(shape);
    own.graph = gpu.capture([&](void* stream) {
      tvm::runtime::DeviceAPI::Get({kDLCUDA, 0})->SetStream({kDLCUDA, 0}, stream);
      library_.run(shape);
    });
    own.outputs = library_.outputs(shape);
  }

  Library library_;
  std::function<int()> threads_;
  std::map<size_t, Shape> shapes_;
  pid_t process_ = 0;
  std::unique_ptr<Runner> runner_;
};

class Model {
 public:
  // `gpu` is null for a CPU's build. Otherwise its context must be current, here and in each call.
  Model(const std::string& path, const Json& manifest, Gpu* gpu, tunedeck_options options) : gpu_(gpu) {
    const int count = manifest["reentrant"].number ? std::max(options.concurrency, 1) : 1;
    // It is worked out in each process, as a server may give each of its workers cores of its own.
    auto threads = [=, &manifest] { return gpu ? 1 : options.threads ?: default_threads(manifest, count); };
    while (int(lanes_.size()) < count) {
      lanes_.push_back(std::make_unique<Lane>(path, manifest, gpu, lanes_.empty() ? nullptr : &*lanes_[0], threads));
      give_back(&*lanes_.back());
    }
  }
  ~Model() {
    if (gpu_) gpu_->clean_up([] { Gpu::call("cuStreamSynchronize", nullptr); });
  }

  // A GPU's build has one lane, and a caller of these two takes care that its requests take turns.
  const Arrays& input_buffers(size_t shape) const { return lanes_[0]->input_buffers(shape); }
  Arrays launch(size_t shape) { return lanes_[0]->launch(shape); }

  // For any thread. The outputs are copied to `place`, where null is the host.
  Arrays run(size_t shape, const Arrays& arrays, Gpu* place) {
    ForkGate::Pass pass(!gpu_);
    const HeldLane lane = take();
    for (size_t at = 0; at < arrays.size(); at++)
      if (const Array& buffer = lane->input_buffers(shape)[at]; buffer.data) buffer.write(arrays[at]);
    Arrays outputs = lane->launch(shape);
    for (Array& output : outputs) output = output.copied_to(place);
    return outputs;
  }

  // The same for a build with open sizes.
  Arrays run_open(const Arrays& arrays) {
    ForkGate::Pass pass(true);
    return take()->answer(arrays);
  }

 private:
  using HeldLane = std::unique_ptr<Lane, std::function<void(Lane*)>>;

  // The one that ran last, whose threads are still awake.
  HeldLane take() {
    has_idle_.acquire();
    std::lock_guard held(lock_);
    Lane* lane = idle_.back();
    idle_.pop_back();
    return {lane, [this](Lane* own) { give_back(own); }};
  }

  void give_back(Lane* lane) {
    {
      std::lock_guard held(lock_);
      idle_.push_back(lane);
    }
    has_idle_.release();
  }

  Gpu* gpu_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::vector<Lane*> idle_;
  std::mutex lock_;
  Semaphore has_idle_;
};

}  // namespace tunedeck
