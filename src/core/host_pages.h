#pragma once

#include <voxcl/export.h>
#include <voxcl/image.h>

#include <atomic>
#include <future>
#include <vector>

namespace voxcl {

// Faulting in the pages of a new image takes longer than the transfer that fills them. These two
// shorten and hide that on Linux. They change no pixel, and may do nothing.

/// For memory that voxcl or one of its filters has just allocated.
VOXCL_EXPORT void PreferLargePages(void* start, std::size_t bytes);

/// Faults in an output on up to `threads` threads, for as long as it lives.
class PageWarmer {
 public:
  PageWarmer(const MutableImageView& output, std::size_t threads);
  ~PageWarmer() { next_ = end_; }
  PageWarmer(const PageWarmer&) = delete;
  PageWarmer& operator=(const PageWarmer&) = delete;

 private:
  void Warm();

  std::byte* start_ = nullptr;
  std::size_t end_ = 0;
  std::atomic<std::size_t> next_ = 0;
  std::vector<std::future<void>> threads_;
};

}  // namespace voxcl
