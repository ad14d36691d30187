#include "cli/common.h"

#include <boost/timer/progress_display.hpp>
#include <chrono>
#include <filesystem>
#include <iostream>
#include <memory>

#include "core/require.h"

namespace voxcl::cli {

Progress ProgressBar(std::string title) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds kPatience{1};
  return [title = std::move(title), show_at = Clock::now() + kPatience,
          bar = std::shared_ptr<boost::timer::progress_display>()](std::size_t done,
                                                                   std::size_t total) mutable {
    if (!bar && (done == total || Clock::now() < show_at)) return;
    if (!bar)
      bar = std::make_shared<boost::timer::progress_display>(total, std::cerr, title + "\n");
    *bar += done - bar->count();
  };
}

void Note(const std::string& message) { std::cerr << "voxcl: note: " << message << '\n'; }

void RequireDifferentFiles(const std::string& first, const std::string& second,
                           const char* options) {
  namespace fs = std::filesystem;
  const auto resolved = [](const std::string& name) {
    return fs::weakly_canonical(fs::absolute(name));
  };
  Require(first.empty() || second.empty() || resolved(first) != resolved(second),
          "{} both name {}, so one would overwrite the other", options, first);
}

}  // namespace voxcl::cli
