#include "cli/inputs.h"

#include <voxcl/field.h>
#include <voxcl/itk/image_file.h>

#include <algorithm>
#include <cmath>

#include "cli/common.h"
#include "core/pixel_traits.h"
#include "core/require.h"

namespace voxcl::cli {

namespace {

void RequireScalars(const ImageFormat& format, const std::string& file) {
  Require(format.components == 1,
          "{} is a colour or vector image, with {} components a pixel; convert it to grey, or "
          "split its channels",
          file, format.components);
}

}  // namespace

Image ReadScalars(const std::string& file, std::optional<std::size_t> volume) {
  Image image = ReadImage(file, volume);
  RequireScalars(image.Format(), file);
  return image;
}

ImageSource OpenScalars(const std::string& file, std::optional<std::size_t> volume) {
  ImageSource image = OpenImage(file, volume);
  RequireScalars(image.Format(), file);
  return image;
}

Image ReadField(const std::string& file) {
  // The header comes first, since other tools' fields look like several volumes of scalars.
  RequireField(ReadImageFormat(file, 0), file + ", read as a vector image in ITK's layout,");
  Image field = ReadImage(file);
  const std::size_t count = field.GetGrid().VoxelCount() * field.Format().components;
  WithPixel(field.Format().type, [&](auto pixel) {
    const auto* values = field.Data<decltype(pixel)>();
    Require(std::all_of(values, values + count, [](double value) { return std::isfinite(value); }),
            "{} has displacements that are not finite", file);
  });
  return field;
}

DevicePair ReadPair(const PairArguments& given, const RoomCheck& require_room) {
  const Device device = given.device.Open();
  const auto volume = [&](std::size_t which) {
    return given.volumes.empty() ? std::nullopt : std::optional(Filled<2>(given.volumes)[which]);
  };
  require_room(device, ReadImageFormat(given.fixed, volume(0)),
               ReadImageFormat(given.moving, volume(1)));
  const auto image = [&](const std::string& file, std::size_t which) {
    return DeviceImage(device, ReadScalars(file, volume(which)));
  };
  const auto mask = [&](const std::string& file) {
    return file.empty() ? std::nullopt : std::optional(DeviceImage(device, ReadScalars(file)));
  };
  return {image(given.fixed, 0), image(given.moving, 1), mask(given.fixed_mask),
          mask(given.moving_mask)};
}

Grid GridLike(const std::string& file, const Grid& otherwise) {
  if (file.empty()) return otherwise;
  const Grid grid = ReadImageFormat(file, 0).grid;
  Require(grid.dimension == otherwise.dimension, "{} is {}D, but the input is {}D", file,
          grid.dimension, otherwise.dimension);
  return grid;
}

}  // namespace voxcl::cli
