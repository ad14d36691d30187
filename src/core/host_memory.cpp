#include "core/host_memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>
#include <regex>
#include <sstream>

#include "core/arithmetic.h"

namespace voxcl {
namespace {

constexpr std::uint64_t kKibibyte = 1024;
constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max() / kKibibyte / 4;

/// The rest of the first line that has `label`.
std::string After(const std::string& label, const std::filesystem::path& file) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    const std::size_t at = line.find(label);
    if (at != std::string::npos) return line.substr(at + label.size());
  }
  return {};
}

/// A limit that is missing, or is a word such as "unlimited", gives `otherwise`.
std::uint64_t NumberAfter(const std::string& label, const std::filesystem::path& file,
                          std::uint64_t otherwise = kUnlimited) {
  std::uint64_t number = 0;
  return std::istringstream(After(label, file)) >> number ? number : otherwise;
}

/// The lowest limit of the process's control group and of those above it.
std::uint64_t GroupLimit(const char* label, const std::string& root, const char* name) {
  std::uint64_t limit = kUnlimited;
  for (std::filesystem::path group = After(label, "/proc/self/cgroup");;
       group = group.parent_path()) {
    limit = std::min(limit, NumberAfter("", root + group.string() + name));
    if (!group.has_relative_path()) return limit;
  }
}

}  // namespace

std::uint64_t HostMemoryLeft(Swap swap) {
  const auto left = [](std::uint64_t limit, const char* used) {
    return limit - std::min(limit, kKibibyte * NumberAfter(used, "/proc/self/status", 0));
  };
  const std::uint64_t free_kib =
      NumberAfter("MemAvailable:", "/proc/meminfo") +
      (swap == Swap::kCounted ? NumberAfter("SwapFree:", "/proc/meminfo", 0) : 0);
  return std::min(
      {kKibibyte * free_kib, left(NumberAfter("Max address space", "/proc/self/limits"), "VmSize:"),
       left(NumberAfter("Max data size", "/proc/self/limits"), "VmData:"),
       left(std::min(GroupLimit("0::", "/sys/fs/cgroup", "/memory.max"),
                     GroupLimit(":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes")),
            "RssAnon:")});
}

std::uint64_t HostShare() {
  // A CPU's driver also compiles kernels in this process.
  constexpr std::uint64_t kCompiler = 256 * kMebibyte;
  const std::uint64_t left = HostMemoryLeft();
  return std::clamp(left - std::min(left, kCompiler), left / 8, left / 2);
}

bool HasRoomForBinaries() { return HostMemoryLeft(Swap::kCounted) >= 448 * kMebibyte; }

std::size_t HostScratchBytes() {
  constexpr std::uint64_t kShareOfMemory = 32;
  static const std::size_t bytes =
      std::clamp<std::uint64_t>(HostMemoryLeft() / kShareOfMemory, kMebibyte, 128 * kMebibyte);
  return bytes;
}

std::string InUnits(std::uint64_t bytes) {
  if (bytes < 10 * kMebibyte) return fmt::format("{} KiB", DivideUp(bytes, kKibibyte));
  if (bytes >= 100 * kMebibyte) return fmt::format("{} MiB", DivideUp(bytes, kMebibyte));
  return fmt::format("{} MiB", static_cast<double>(DivideUp(10 * bytes, kMebibyte)) / 10);
}

std::optional<std::uint64_t> ParseBytes(const std::string& text) {
  constexpr int kBitsPerUnit = 10;
  constexpr std::size_t kLongest = 40;
  static const std::regex size(R"(([0-9]{0,18}\.?[0-9]{1,18}) ?(?:([kmgt])i?)?b?)");
  const std::string lower = boost::to_lower_copy(text, std::locale::classic());
  std::smatch parts;
  if (text.size() > kLongest || !std::regex_match(lower, parts, size)) return std::nullopt;
  std::istringstream digits(parts[1]);
  digits.imbue(std::locale::classic());
  double count = 0;
  digits >> count;
  const double bytes =
      std::ldexp(count, kBitsPerUnit * static_cast<int>(std::string(" kmgt").find(parts[2])));
  if (bytes < 1 || bytes >= 0x1p63) return std::nullopt;
  return static_cast<std::uint64_t>(bytes);
}

}  // namespace voxcl
