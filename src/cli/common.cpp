#include "cli/common.h"

#include <fmt/format.h>

#include <boost/timer/progress_display.hpp>
#include <chrono>
#include <cmath>
#include <iostream>
#include <memory>

namespace voxcl::cli {

Progress ProgressBar(std::string title) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds kPatience{1};
  return [title = std::move(title), show_at = Clock::now() + kPatience,
          bar = std::shared_ptr<boost::timer::progress_display>()](std::size_t done,
                                                                   std::size_t total) mutable {
    if (!bar && (done == total || Clock::now() < show_at)) return;
    if (!bar)
      bar = std::make_shared<boost::timer::progress_display>(total, std::clog, title + "\n");
    *bar += done - bar->count();
  };
}

std::string JsonNumber(double value) {
  return std::isfinite(value) ? fmt::to_string(value) : "null";
}

void Silence() {
  std::clog.setstate(std::ios::failbit);
  [[maybe_unused]] const std::FILE* sink = std::freopen("/dev/null", "w", stdout);
}

void Note(const std::string& message) { std::clog << "voxcl: note: " << message << '\n'; }

}  // namespace voxcl::cli
