#pragma once

#include <voxcl/device.h>

#include <algorithm>
#include <chrono>
#include <vector>

/// The times after one warm-up. Freeing a result is not timed.
template <class Work>
std::vector<double> SortedSeconds(const voxcl::Device& device, int repeats, Work&& work) {
  std::vector<double> seconds;
  for (int run = 0; run <= repeats; ++run) {
    const auto start = std::chrono::steady_clock::now();
    [[maybe_unused]] const auto result = work();
    device.Finish();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (run > 0) seconds.push_back(time.count());
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds;
}

template <class Work>
double MedianSeconds(const voxcl::Device& device, int repeats, Work&& work) {
  return SortedSeconds(device, repeats, work).at(repeats / 2);
}
