// A thread that does one piece of work at a time, for any other thread.
#pragma once
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace tunedeck {

class Runner {
 public:
  ~Runner() {
    run([this] { has_ended_ = true; });
    thread_.join();
  }

  // Waits for the work, and throws what that throws.
  void run(std::function<void()> work) {
    std::lock_guard turn(turn_);
    std::packaged_task<void()> task(work);
    std::future<void> result = task.get_future();
    {
      std::lock_guard held(lock_);
      task_ = std::move(task);
    }
    has_task_.notify_one();
    result.get();
  }

 private:
  void serve() {
    while (!has_ended_) {
      std::unique_lock held(lock_);
      has_task_.wait(held, [this] { return task_.valid(); });
      std::packaged_task<void()> task = std::move(task_);
      held.unlock();
      task();
    }
  }

  std::mutex turn_, lock_;
  std::condition_variable has_task_;
  std::packaged_task<void()> task_;
  bool has_ended_ = false;
  std::thread thread_{[this] { serve(); }};
};

}  // namespace tunedeck
