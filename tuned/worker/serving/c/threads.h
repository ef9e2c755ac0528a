// How many threads a run gets, and giving them to TVM, as ../lanes.py does it.
#pragma once
#include <sched.h>

#include <fstream>

#include "values.h"

namespace tunedeck {

inline std::vector<std::string> allowed_cpus() {
  cpu_set_t sets[16] = {};  // one holds 1,024
  sched_getaffinity(0, sizeof sets, sets);
  std::vector<std::string> found;
  for (int cpu = 0; cpu < 8 * int(sizeof sets); cpu++)
    if (CPU_ISSET_S(cpu, sizeof sets, sets)) found.push_back(std::to_string(cpu));
  return found;
}

// Of those, as many as the quotas of the process's cgroup and of those above it allow.
inline int usable_cores() {
  int64_t cores = allowed_cpus().size();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string controllers, group; groups.ignore(99, ':'), getline(groups, controllers, ':') && getline(groups, group);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    for (group += "/"; !group.empty();) {
      group.resize(group.rfind('/'));
      const std::string folder = "/sys/fs/cgroup/" + controllers + group;
      int64_t quota = 0, period = 0;
      std::ifstream(folder + "/cpu.max") >> quota >> period;
      std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
      std::ifstream(folder + "/cpu.cfs_period_us") >> period;
      if (quota > 0 && period > 0) cores = std::min(cores, quota / period);
    }
  }
  return std::max<int64_t>(cores, 1);
}

inline int default_threads(const Json& manifest, int concurrency) {
  if (const char* given = getenv("TVM_NUM_THREADS"); given && atoi(given) > 0) return atoi(given);
  return std::max(1, std::min<int>(manifest["threads"].number, usable_cores() / concurrency));
}

// Gives the calling thread a pool. TVM sizes it by the first list of CPUs, and the second lets it use all of them.
inline void start_thread_pool(int threads) {
  const int one_core_each = -2, all_cores = -3;
  const char* binds = getenv("TVM_BIND_THREADS");
  const int mode = binds && binds == std::string("1") ? one_core_each : all_cores;
  const std::vector<std::string> cpus = allowed_cpus();
  configure_thread_pool(mode, threads, std::vector<std::string>(threads, cpus[0]));
  configure_thread_pool(mode, threads, cpus);
}

}  // namespace tunedeck
