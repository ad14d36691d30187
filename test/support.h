#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <voxcl/voxcl.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace voxcl::test {

inline constexpr std::array<PixelType, 4> kCommonTypes{PixelType::kUInt8, PixelType::kInt16,
                                                       PixelType::kUInt16, PixelType::kFloat32};

inline constexpr std::array<PixelType, 6> kOtherTypes{PixelType::kInt8,   PixelType::kInt32,
                                                      PixelType::kUInt32, PixelType::kInt64,
                                                      PixelType::kUInt64, PixelType::kFloat64};
inline constexpr std::array kAllTypes{PixelType::kUInt8,   PixelType::kInt16, PixelType::kUInt16,
                                      PixelType::kFloat32, PixelType::kInt8,  PixelType::kInt32,
                                      PixelType::kUInt32,  PixelType::kInt64, PixelType::kUInt64,
                                      PixelType::kFloat64};
inline constexpr std::array kInterpolations{Interpolation::kNearest, Interpolation::kLinear,
                                            Interpolation::kCubic};
inline constexpr std::array kVariants{DemonsVariant::kClassic, DemonsVariant::kSymmetric,
                                      DemonsVariant::kDiffeomorphic};

/// Runs a test body with the GPU's kernels and with the CPU's, on whichever device is selected.
class BothStyles : public testing::TestWithParam<KernelStyle> {
 protected:
  static Device Open(std::map<std::string, std::size_t> tuning = {}) {
    return Device("", {GetParam(), std::move(tuning)});
  }

  /// A device that copies the caller's pixels, as a GPU does, unless `zero_copy` is 1.
  static Device OpenWithin(std::uint64_t bytes, std::size_t zero_copy = 0) {
    return Device("", {GetParam(), {{"zero_copy", zero_copy}}, {}, bytes});
  }
};

std::string StyleName(const testing::TestParamInfo<KernelStyle>& info);

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define VOXCL_BOTH_STYLES(suite)                                                           \
  using suite = BothStyles;                                                                \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(KernelStyle::kGpu, KernelStyle::kCpu), \
                           StyleName)
// NOLINTEND(bugprone-macro-parentheses)

#define EXPECT_REFUSED(statement, exception, text) \
  EXPECT_THAT([&] { (void)(statement); },          \
              testing::ThrowsMessage<exception>(testing::HasSubstr(text)))

/// All values of a packed image.
std::vector<double> Values(const ImageView& image);
Image FromValues(const ImageFormat& format, const std::vector<double>& values);

/// Values spread over the whole range of an integer type, or over -1000 to 1000.
Image RandomImage(const ImageFormat& format, unsigned seed);

/// A smooth pattern in physical space, from 0 to 240, which `shift` moves and bends.
Image Waves(const ImageFormat& format, double shift);

/// The field that `displacement` gives at each voxel's point.
Image FieldFrom(const Grid& grid, const std::function<Vector3(const Vector3&)>& displacement);

/// A smooth field of up to `length` along each axis.
Image SmoothField(const Grid& grid, double length);

/// Default options for a variant.
DemonsOptions OptionsOf(DemonsVariant variant, std::size_t iterations = 10);

/// A grid with uneven spacing, an offset origin and, unless it is 2D, a direction about no axis.
Grid ObliqueGrid(const Size3& size, std::size_t dimension = 3);

std::vector<Vector3> Points(const Grid& grid);

double Rms(const std::vector<double>& values);
std::vector<double> Difference(const std::vector<double>& a, const std::vector<double>& b);
double RelativeRms(const std::vector<double>& result, const std::vector<double>& reference);
double LargestDifference(const std::vector<double>& a, const std::vector<double>& b);
bool SameBits(const ImageView& a, const ImageView& b);

/// The same pixels behind callbacks, as a file's would be.
ImageSource Streamed(const ImageView& image);
ImageTarget StreamedTo(Image& image);

/// The pixels with padding after each row and slice, which is filled with kPadding.
struct PaddedImage {
  static constexpr unsigned char kPadding = 0xFF;
  explicit PaddedImage(const ImageView& image);
  [[nodiscard]] MutableImageView View() { return {format, bytes.data()}; }
  [[nodiscard]] ImageView ConstView() const { return {format, bytes.data()}; }

  ImageFormat format;
  std::vector<unsigned char> bytes;
};

/// A folder that is removed with its contents.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] const std::filesystem::path& Path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] std::vector<std::string> Names() const;

 private:
  std::filesystem::path path_;
};

std::string ReadText(const std::filesystem::path& path);
void WriteText(const std::filesystem::path& path, const std::string& text);

/// The folder that VOXCL_TEST_DATA names, or an empty path.
std::filesystem::path DataFolder();

#define SKIP_WITHOUT_DATA() \
  if (DataFolder().empty()) GTEST_SKIP() << "VOXCL_TEST_DATA does not name the real data"

}  // namespace voxcl::test
