#include "support.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>
#include <numeric>
#include <random>
#include <sstream>

#include "core/pixel_traits.h"

namespace voxcl::test {
namespace {

std::size_t ValueCount(const ImageFormat& format) {
  return format.grid.VoxelCount() * format.components;
}

}  // namespace

std::string StyleName(const testing::TestParamInfo<KernelStyle>& info) {
  return info.param == KernelStyle::kGpu ? "GpuStyle" : "CpuStyle";
}

std::vector<double> Values(const ImageView& image) {
  return WithPixel(image.format.type, [&](auto pixel) {
    const auto* pixels = static_cast<const decltype(pixel)*>(image.data);
    return std::vector<double>(pixels, pixels + ValueCount(image.format));
  });
}

Image FromValues(const ImageFormat& format, const std::vector<double>& values) {
  Image image(format);
  WithPixel(format.type, [&](auto pixel) {
    std::copy_n(values.begin(), ValueCount(format), image.Data<decltype(pixel)>());
  });
  return image;
}

Image RandomImage(const ImageFormat& format, unsigned seed) {
  auto spread = WithPixel(format.type, [](auto pixel) {
    using Limits = std::numeric_limits<decltype(pixel)>;
    return Limits::is_integer
               ? std::uniform_real_distribution<>(static_cast<double>(Limits::lowest()),
                                                  static_cast<double>(Limits::max()))
               : std::uniform_real_distribution<>(-1000, 1000);
  });
  std::mt19937 random(seed);
  std::vector<double> values(ValueCount(format));
  std::ranges::generate(values, [&] { return spread(random); });
  return FromValues(format, values);
}

Image Waves(const ImageFormat& format, double shift) {
  std::vector<double> values;
  for (const auto& [x, y, z] : Points(format.grid)) {
    values.push_back(120 + 40 * (std::sin((x + shift) / 4) + std::cos((y - shift) / 5) +
                                 std::sin(z / 6 + shift / 9)));
  }
  return FromValues(format, values);
}

Image FieldFrom(const Grid& grid, const std::function<Vector3(const Vector3&)>& displacement) {
  std::vector<double> values;
  for (const Vector3& point : Points(grid)) {
    std::copy_n(displacement(point).begin(), grid.dimension, std::back_inserter(values));
  }
  return FromValues(FieldFormat(grid), values);
}

Image SmoothField(const Grid& grid, double length) {
  return FieldFrom(grid, [length](const Vector3& point) {
    const auto [x, y, z] = point;
    return Vector3{length * std::sin(y / 7 + x / 11), length * std::cos(x / 8 + z / 9),
                   length * std::sin((x + y + z) / 13)};
  });
}

DemonsOptions OptionsOf(DemonsVariant variant, std::size_t iterations) {
  DemonsOptions options{iterations};
  options.settings.variant = variant;
  return options;
}

Grid ObliqueGrid(const Size3& size, std::size_t dimension) {
  Grid grid{size, {0.9, 1.3, 2.1}, {-11.2, 7.5, dimension == 3 ? 30.1 : 0}};
  grid.dimension = dimension;
  const Eigen::Vector3d axis = dimension == 3 ? Eigen::Vector3d(1, 2, 3) : Eigen::Vector3d(0, 0, 1);
  Eigen::Map<Eigen::Matrix3d>(grid.direction.data()) =
      Eigen::AngleAxisd(0.4, axis.normalized()).matrix();
  return grid;
}

std::vector<Vector3> Points(const Grid& grid) {
  std::vector<Vector3> points;
  for (std::size_t voxel = 0; voxel < grid.VoxelCount(); ++voxel) {
    const std::size_t row = voxel / grid.size[0];
    const std::size_t slice = row / grid.size[1];
    points.push_back(
        grid.PointAt({static_cast<double>(voxel % grid.size[0]),
                      static_cast<double>(row % grid.size[1]), static_cast<double>(slice)}));
  }
  return points;
}

double Rms(const std::vector<double>& values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                   static_cast<double>(values.size()));
}

std::vector<double> Difference(const std::vector<double>& a, const std::vector<double>& b) {
  if (a.size() != b.size()) throw std::length_error("the images differ in size");
  std::vector<double> difference(a.size());
  std::ranges::transform(a, b, difference.begin(), std::minus<>());
  return difference;
}

double RelativeRms(const std::vector<double>& result, const std::vector<double>& reference) {
  return Rms(Difference(result, reference)) / Rms(reference);
}

double LargestDifference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (const double difference : Difference(a, b)) {
    if (std::isnan(difference)) return difference;
    largest = std::max(largest, std::abs(difference));
  }
  return largest;
}

bool SameBits(const ImageView& a, const ImageView& b) {
  return a.format.Bytes() == b.format.Bytes() && std::memcmp(a.data, b.data, a.format.Bytes()) == 0;
}

ImageSource Streamed(const ImageView& image) {
  return {image.format, [image](const Region& region, const MutableImageView& pixels) {
            CopyPixels(image.Part(region), pixels);
          }};
}

ImageTarget StreamedTo(Image& image) {
  return {image.Format(), [&image](const Region& region, const ImageView& pixels) {
            CopyPixels(pixels, image.MutableView().Part(region));
          }};
}

PaddedImage::PaddedImage(const ImageView& image) : format(image.format) {
  const Size3& size = format.grid.size;
  format.row_pitch = format.RowBytes() + 3 * SizeOf(format.type);
  format.slice_pitch = format.row_pitch * (size[1] + 2);
  bytes.assign(format.Bytes(), kPadding);
  for (std::size_t row = 0; row < size[1] * size[2]; ++row) {
    std::memcpy(&bytes[row / size[1] * format.slice_pitch + row % size[1] * format.row_pitch],
                static_cast<const char*>(image.data) + row * format.RowBytes(), format.RowBytes());
  }
}

Scratch::Scratch()
    : path_(std::filesystem::temp_directory_path() /
            ("voxcl test " + std::to_string(std::random_device()()))) {
  std::filesystem::create_directory(path_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> Scratch::Names() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    names.push_back(entry.path().filename().string());
  }
  std::ranges::sort(names);
  return names;
}

std::string ReadText(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void WriteText(const std::filesystem::path& path, const std::string& text) {
  std::ofstream(path, std::ios::binary) << text;
}

std::filesystem::path DataFolder() {
  const char* folder = std::getenv("VOXCL_TEST_DATA");
  return folder != nullptr && *folder != '\0' ? std::filesystem::absolute(folder) : "";
}

}  // namespace voxcl::test
