#pragma once

#include <voxcl/image.h>

#include <filesystem>

namespace voxcl {

/// Whether the name ends in .csv, .dat, .tsv or .txt.
bool HasTextName(const std::filesystem::path& path);

/// A 2D float64 image with a row for each line. Failures are InvalidArgument.
Image ReadTextMatrix(const std::filesystem::path& path);

/// A packed 2D image in full precision, with the separator that the name implies.
std::string AsTextMatrix(const ImageView& image, const std::filesystem::path& path);

}  // namespace voxcl
