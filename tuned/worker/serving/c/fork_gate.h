// Makes a fork wait for the work that is under way, as ../lanes.py does. The child would inherit its locks held.
#pragma once
#include <pthread.h>

namespace tunedeck {

class ForkGate {
 public:
  // No fork happens while it lives. A thread may have only one.
  struct Pass {
    explicit Pass(bool is_needed) : is_needed(is_needed) {
      if (is_needed) pthread_rwlock_rdlock(&lock_);
    }
    Pass(const Pass&) = delete;
    ~Pass() {
      if (is_needed) pthread_rwlock_unlock(&lock_);
    }
    const bool is_needed;
  };

 private:
  // Busy threads must not keep a fork waiting for ever.
  static constexpr pthread_rwlock_t OPEN = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
  static inline pthread_rwlock_t lock_ = OPEN;
  static inline const int registered_ = pthread_atfork([] { pthread_rwlock_wrlock(&lock_); },
                                                       [] { pthread_rwlock_unlock(&lock_); }, [] { lock_ = OPEN; });
};

}  // namespace tunedeck
