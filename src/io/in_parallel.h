#pragma once

#include <algorithm>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace voxcl {

/// Calls work(first, end) for shares of `count` items, on up to `most` threads. It may throw.
template <class Work>
void InParallel(std::size_t count, std::size_t most, const Work& work) {
  static const std::size_t cores = std::thread::hardware_concurrency();
  const std::size_t threads = std::max<std::size_t>(std::min({count, most, cores}), 1);
  std::vector<std::future<void>> others;
  for (std::size_t share = 1; share < threads; ++share) {
    others.push_back(std::async(std::launch::async | std::launch::deferred, work,
                                count * share / threads, count * (share + 1) / threads));
  }
  work(0, count / threads);
  for (std::future<void>& other : others) other.get();
}

}  // namespace voxcl
