#pragma once

#include <voxcl/voxcl.h>

#include <vector>

namespace voxcl::test {

// What ITK itself computes, on float32 copies of the images.

std::vector<double> ItkDemons(const ImageView& fixed, const ImageView& moving, unsigned iterations);
std::vector<double> ItkWarp(const ImageView& image, const ImageView& field, double fill);
std::vector<double> ItkRotate(const ImageView& image, const RotationOptions& options);

}  // namespace voxcl::test
