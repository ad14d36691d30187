#include "core/host_pages.h"

#include <algorithm>
#include <memory>
#include <span>
#include <thread>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "core/arithmetic.h"

namespace voxcl {
namespace {

constexpr std::size_t kLargePage = 2 * kMebibyte;

// With fewer, starting a thread costs what it saves.
constexpr std::size_t kPagesForAThread = 4;

std::span<std::byte> LargePagesIn(void* start, std::size_t bytes) {
  if (std::align(kLargePage, kLargePage, start, bytes) == nullptr) return {};
  return {static_cast<std::byte*>(start), bytes / kLargePage * kLargePage};
}

}  // namespace

void PreferLargePages(void* start, std::size_t bytes) {
  [[maybe_unused]] const std::span<std::byte> pages = LargePagesIn(start, bytes);
#ifdef MADV_HUGEPAGE
  if (!pages.empty()) madvise(pages.data(), pages.size(), MADV_HUGEPAGE);
#endif
}

PageWarmer::PageWarmer(const MutableImageView& output, std::size_t threads) {
  // The gaps between rows are not the output's to touch.
  if (!output.format.IsPacked()) return;
  const std::span<std::byte> pages = LargePagesIn(output.data, output.format.Bytes());
  start_ = pages.data();
  end_ = pages.size();
  static const std::size_t spare_cores = std::thread::hardware_concurrency() / 2;
  threads = std::min({threads, spare_cores, end_ / kLargePage / kPagesForAThread});
  // Where no thread can start, the work is deferred, and so never done.
  while (threads_.size() < threads)
    threads_.push_back(std::async(std::launch::async | std::launch::deferred, [this] { Warm(); }));
}

// A page at a time, since the driver cannot map memory during a call.
void PageWarmer::Warm() {
#ifdef MADV_POPULATE_WRITE
  for (std::size_t at = 0; (at = next_.fetch_add(kLargePage)) < end_;)
    madvise(start_ + at, kLargePage, MADV_POPULATE_WRITE);
#endif
}

}  // namespace voxcl
