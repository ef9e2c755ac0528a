// A thread that does one piece of work at a time, for any other thread.
#pragma once
#include <semaphore.h>

#include <functional>
#include <optional>
#include <thread>

#include "values.h"

namespace tunedeck {

class Semaphore {
 public:
  Semaphore() { sem_init(&count_, 0, 0); }
  Semaphore(const Semaphore&) = delete;
  void release() { sem_post(&count_); }
  void acquire() {
    while (sem_wait(&count_)) {  // a signal has interrupted it
    }
  }

 private:
  sem_t count_;
};

class Runner {
 public:
  ~Runner() {
    work_ = nullptr;
    has_work_.release();
    thread_.join();
  }

  // Waits for the work, and throws if that throws. Only one thread may call it at a time.
  void run(std::function<void()> work) {
    work_ = std::move(work);
    error_.reset();
    has_work_.release();
    is_done_.acquire();
    if (error_) fail(*error_);
  }

 private:
  void serve() {
    for (has_work_.acquire(); work_; has_work_.acquire()) {
      try {
        work_();
      } catch (const std::exception& error) {
        error_ = error.what();
      }
      is_done_.release();
    }
  }

  Semaphore has_work_, is_done_;
  std::function<void()> work_;
  std::optional<std::string> error_;
  std::thread thread_{[this] { serve(); }};
};

}  // namespace tunedeck
