#include "io/dicom_series.h"

#include <itkMetaDataObject.h>
#include <vnl/vnl_cross.h>
#include <vnl/vnl_vector_fixed.h>
#include <voxcl/itk/image_file.h>

#include <algorithm>
#include <cstring>
#include <regex>
#include <set>
#include <string>
#include <string_view>

#include "core/pixel_traits.h"
#include "core/require.h"
#include "io/dicom_probe.h"
#include "io/image_io.h"

namespace voxcl {
namespace fs = std::filesystem;
namespace {

// Scanners round positions and directions. These are in slice steps and in cosines.
constexpr double kPositionTolerance = 0.02;
constexpr double kDirectionTolerance = 1e-3;

using Vector = vnl_vector_fixed<double, 3>;

struct Slice {
  fs::path file;
  std::string series;
  ImageFormat format;

  [[nodiscard]] std::string Name() const { return file.filename().string(); }
  [[nodiscard]] Vector Position() const { return Vector(format.grid.origin.data()); }
  [[nodiscard]] Vector Axis(std::size_t axis) const {
    const auto& direction = format.grid.direction;
    return {direction[axis], direction[3 + axis], direction[6 + axis]};
  }
};

/// The extension, or if there is none, the name without its digits.
std::string NamePattern(const fs::path& file) {
  static const std::regex digits(R"(\d+)");
  return std::regex_replace((file.has_extension() ? file.extension() : file.filename()).string(),
                            digits, "");
}

// A slice that is damaged must not pass for a note or a report, which are skipped. One that is
// too short to tell counts if it is named like the slices.
void RequireNoSlice(const fs::path& file, const fs::path& slice) {
  constexpr std::size_t kMagicEnd = 132;
  const DicomKind kind = ProbeDicom(file);
  std::error_code error;
  const bool stub =
      fs::file_size(file, error) < kMagicEnd && NamePattern(file) == NamePattern(slice);
  Require(!stub && (kind == DicomKind::kNotDicom || kind == DicomKind::kOther),
          "its slice {} is damaged", file.filename().string());
}

std::vector<Slice> FindSlices(const fs::path& folder) {
  std::error_code error;
  const std::set<fs::path> files(fs::directory_iterator(folder, error), {});
  Require(!error, "{}", error.message());
  std::vector<Slice> slices;
  std::vector<fs::path> others;
  for (const fs::path& file : files) {
    if (!fs::is_regular_file(file, error)) continue;
    const itk::ImageIOBase::Pointer io = FindImageIO(file, itk::IOFileModeEnum::ReadMode);
    if (!io || std::string_view(io->GetNameOfClass()) != "GDCMImageIO") {
      if (file.filename().string()[0] != '.') others.push_back(file);
      continue;
    }
    io->ReadImageInformation();
    Slice slice{file, {}, FormatOf(*io)};
    itk::ExposeMetaData(io->GetMetaDataDictionary(), "0020|000e", slice.series);
    slices.push_back(slice);
  }
  Require(!slices.empty(), "it is a folder with no DICOM image directly in it");
  for (const fs::path& file : others) RequireNoSlice(file, slices.front().file);
  return slices;
}

void RequireAlike(const Slice& a, const Slice& b) {
  Require(a.series == b.series,
          "it holds several DICOM series, such as those of {} and {}; give each its own folder",
          a.Name(), b.Name());
  Require(b.format.grid.size[2] == 1, "{} is a volume by itself; name that file", b.Name());
  const auto same_step = [&](std::size_t axis) {
    const double spacing = a.format.grid.spacing[axis];
    return (a.Axis(axis) - b.Axis(axis) * (b.format.grid.spacing[axis] / spacing)).magnitude() <
           kDirectionTolerance;
  };
  Require(a.format.grid.size == b.format.grid.size && a.format.components == b.format.components &&
              same_step(0) && same_step(1),
          "its slices {} and {} differ in size, spacing or direction", a.Name(), b.Name());
}

/// From one sorted slice to the next.
Vector StepOf(const std::vector<Slice>& slices, const Vector& normal) {
  const auto steps = static_cast<double>(slices.size() - 1);
  Vector step = (slices.back().Position() - slices.front().Position()) / steps;
  std::vector<double> gaps;
  double worst = 0;
  for (std::size_t at = 1; at < slices.size(); ++at) {
    gaps.push_back(dot_product(normal, slices[at].Position() - slices[at - 1].Position()));
    Require(gaps.back() > kPositionTolerance * dot_product(normal, step),
            "its slices {} and {} have one position, as in a 4D series; give each volume its own "
            "folder",
            slices[at - 1].Name(), slices[at].Name());
    const Vector expected = slices[0].Position() + static_cast<double>(at) * step;
    worst = std::max(worst, (slices[at].Position() - expected).magnitude());
  }
  const auto [least, most] = std::ranges::minmax_element(gaps);
  Require(worst <= kPositionTolerance * step.magnitude(),
          "its slices are unevenly spaced, from {:g} mm to {:g} mm after {}; one may be missing",
          *least, *most, slices[most - gaps.begin()].Name());
  return step;
}

}  // namespace

DicomSeries::DicomSeries(const fs::path& folder) {
  std::vector<Slice> slices = FindSlices(folder);
  if (slices.size() > 1) {
    for (const Slice& slice : slices) RequireAlike(slices.front(), slice);
  }
  const Vector normal = slices[0].Axis(2);
  std::ranges::stable_sort(slices, [&](const Slice& a, const Slice& b) {
    return dot_product(normal, a.Position()) < dot_product(normal, b.Position());
  });
  format_ = slices.front().format;
  for (const Slice& slice : slices) {
    files_.push_back(slice.file);
    // Each slice has its own rescaling, and so its own type.
    if (slice.format.type != slices.front().format.type) format_.type = PixelType::kFloat64;
  }
  if (slices.size() == 1) return;

  // A tilted gantry stacks the slices askew, which the direction keeps.
  const Vector step = StepOf(slices, normal);
  const Vector along = step / step.magnitude();
  if (vnl_cross_3d(along, normal).magnitude() > kDirectionTolerance) {
    for (std::size_t row = 0; row < 3; ++row) format_.grid.direction[3 * row + 2] = along[row];
  }
  format_.grid.spacing[2] = step.magnitude();
  format_.grid.size[2] = slices.size();
}

Image DicomSeries::Read() const {
  Image volume(format_);
  const std::size_t bytes = format_.Bytes() / files_.size();
  for (std::size_t at = 0; at < files_.size(); ++at) {
    const Image slice = ReadImage(files_[at]);
    const std::size_t values = bytes / SizeOf(format_.type);
    Require(slice.GetGrid().VoxelCount() * slice.Format().components == values,
            "it changed while it was being read");
    if (slice.Format().type == format_.type) {
      std::memcpy(volume.Data<std::byte>() + at * bytes, slice.Data(), bytes);
      continue;
    }
    WithPixel(slice.Format().type, [&](auto pixel) {
      std::copy_n(slice.Data<decltype(pixel)>(), values, volume.Data<double>() + at * values);
    });
  }
  return volume;
}

}  // namespace voxcl
