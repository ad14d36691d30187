// libFuzzer's entry point for the parsers that voxcl wrote. scripts/fuzz builds and runs it.
// A file must be refused with voxcl's own error, or give a result that survives being written.

#include <voxcl/error.h>
#include <voxcl/itk/nikon_scan.h>
#include <voxcl/itk/point_file.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <regex>

#include "io/text_matrix.h"
#include "io/vendor_file.h"

namespace voxcl {
namespace {

using Path = std::filesystem::path;
using Check = std::function<bool()>;

void Save(const Path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

bool SameNumbers(const Image& a, const Image& b) {
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return a.GetGrid().size == b.GetGrid().size &&
         std::equal(a.Data<double>(), a.Data<double>() + a.GetGrid().VoxelCount(), b.Data<double>(),
                    same);
}

/// Reads the file, and returns what must then hold.
Check Parse(const Path& path) {
  if (path.extension() == ".xml") {
    return [path, views = ReadGeometry(path)] {
      WriteGeometry(views, path);
      const ScanGeometry again = ReadGeometry(path);
      return again.size() == views.size() && again.back().Matrix() == views.back().Matrix();
    };
  }
  if (path.extension() == ".xtekct") {
    return [scan = ReadNikonScan(path)] {
      ImageFormat{scan.volume}.Validate();
      return std::regex(scan.pattern).mark_count() == 0;
    };
  }
  if (path.extension() == ".txt") {
    return [path, points = ReadPoints(path, 3)] {
      WritePoints(points, 3, path);
      return ReadPoints(path, 3) == points;
    };
  }
  if (path.extension() == ".csv") {
    return [path, image = std::make_shared<Image>(ReadTextMatrix(path))] {
      Save(path, AsTextMatrix(*image, path));
      return SameNumbers(ReadTextMatrix(path), *image);
    };
  }
  return [path, grid = ReadVendorImage(path).GetGrid()] {
    return !IsEmptyFrame(path) && ReadVendorHeader(path).format.grid.size == grid.size;
  };
}

}  // namespace
}  // namespace voxcl

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  // Its extension picks the parser.
  static const voxcl::Path path = std::getenv("VOXCL_FUZZ_FILE");
  voxcl::Save(path, {bytes, bytes + size});
  voxcl::Check holds;
  try {
    holds = voxcl::Parse(path);
  } catch (const voxcl::Error&) {
    return 0;
  }
  if (!holds()) std::abort();
  return 0;
}
