#include <voxcl/itk/nikon_scan.h>

#include <boost/algorithm/string.hpp>
#include <cmath>
#include <map>
#include <regex>

#include "core/require.h"
#include "io/on_file.h"
#include "io/text_lines.h"

namespace voxcl {
namespace {

/// The file's `key=value` lines. Keys do not repeat across its sections.
class Settings {
 public:
  explicit Settings(const std::filesystem::path& path) {
    for (const auto& [number, line] : ReadLines(path)) {
      const std::size_t equals = line.find('=');
      if (equals == std::string::npos) continue;
      values_.emplace(boost::to_lower_copy(boost::trim_copy(line.substr(0, equals))),
                      boost::trim_copy(line.substr(equals + 1)));
    }
  }

  [[nodiscard]] std::string Text(const std::string& key, const char* otherwise = nullptr) const {
    const auto found = values_.find(boost::to_lower_copy(key));
    Require(found != values_.end() || otherwise != nullptr, "it has no line {}=", key);
    return found != values_.end() ? found->second : otherwise;
  }

  [[nodiscard]] double Number(const std::string& key, const char* otherwise = nullptr) const {
    const std::string text = Text(key, otherwise);
    const std::optional<double> value = ParseNumber(text);
    Require(value && std::isfinite(*value),
            "{} must be a number with a decimal point, but is \"{:.40}\"", key, text);
    return *value;
  }

  [[nodiscard]] double Length(const std::string& key) const {
    const double value = Number(key);
    Require(value > 0, "{} must be above 0, but is {}", key, value);
    return value;
  }

  [[nodiscard]] std::size_t Count(const std::string& key) const {
    constexpr double kMost = 1e6;
    const double value = Number(key);
    Require(value >= 1 && value <= kMost && value == std::round(value),
            "{} must be a whole number from 1 to {}, but is {}", key, kMost, value);
    return static_cast<std::size_t>(value);
  }

 private:
  std::map<std::string, std::string> values_;
};

std::string Escaped(const std::string& text) {
  return std::regex_replace(text, std::regex(R"([\^$\\.*+?()[\]{}|])"), R"(\$&)");
}

// Nikon's sample turns, about its z axis. That is a gantry that turns the other way, about y.
NikonScan ScanOf(const Settings& settings) {
  NikonScan scan;
  scan.first_view = {settings.Number("SrcToObject"), settings.Number("SrcToDetector"),
                     -settings.Number("InitialAngle", "0")};
  scan.views = settings.Count("Projections");
  scan.step_degrees = -settings.Number("AngularStep");
  scan.pixel_size = {settings.Length("DetectorPixelSizeX"), settings.Length("DetectorPixelSizeY")};
  scan.pixels = {settings.Count("DetectorPixelsX"), settings.Count("DetectorPixelsY")};
  scan.white_level = settings.Number("WhiteLevel");
  scan.volume = Grid::Centred(
      {settings.Count("VoxelsX"), settings.Count("VoxelsZ"), settings.Count("VoxelsY")},
      {settings.Length("VoxelSizeX"), settings.Length("VoxelSizeZ"),
       settings.Length("VoxelSizeY")});
  scan.pattern = "^" + Escaped(settings.Text("Name") + settings.Text("InputSeparator", "_")) +
                 R"(\d+\.[tT][iI][fF][fF]?$)";
  for (const char* key :
       {"CentreOfRotationTop", "CentreOfRotationBottom", "ObjectOffsetX", "DetectorOffsetX"}) {
    scan.axis_is_offset = scan.axis_is_offset || settings.Number(key, "0") != 0;
  }
  for (const char* key : {"ObjectRoll", "ObjectTilt", "DetectorOffsetY"}) {
    Require(settings.Number(key, "0") == 0,
            "it has a non-zero {}, whose sign convention is not known; describe the scan with "
            "--sid, --sdd and the offsets and angles instead",
            key);
  }
  return scan;
}

}  // namespace

NikonScan ReadNikonScan(const std::filesystem::path& path) {
  return OnFile("read", path, [&] { return ScanOf(Settings(path)); });
}

}  // namespace voxcl
