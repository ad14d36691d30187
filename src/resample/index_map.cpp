#include "resample/index_map.h"

#include <cmath>

#include "core/arithmetic.h"
#include "core/require.h"

namespace voxcl {
namespace {

// The fixed-point format of kernels/resample/resample.cl.
constexpr double kFixedPointOne = 0x1p32;
constexpr double kLargestPosition = 0x1p31 - 0x1p16;

// Double arithmetic leaves a map that should land on voxels, or midway between them, slightly off.
// `reach` is the largest distance, in voxels, that went into its last column.
Matrix34 SnapToHalves(const Matrix34& map, double reach) {
  constexpr double kRoundOff = 1e-12;
  const double scale = std::max({1.0, reach, map.cwiseAbs().maxCoeff()});
  Matrix34 snapped = map;
  for (int column = 0; column < 4; ++column) {
    const double tolerance = column == 3 ? kRoundOff * scale : kRoundOff;
    const Eigen::Array3d entries = map.col(column);
    const Eigen::Array3d halves = (2 * entries).round() / 2;
    snapped.col(column) = ((entries - halves).abs() < tolerance).select(halves, entries);
  }
  return snapped;
}

}  // namespace

Eigen::Affine3d ToEigen(const Affine& transform, std::size_t dimension) {
  Require(AllFinite(transform.matrix) && AllFinite(transform.offset),
          "the transform's matrix {} and offset {} must be finite", transform.matrix,
          transform.offset);
  Eigen::Affine3d map = Eigen::Affine3d::Identity();
  const auto axes = static_cast<Eigen::Index>(dimension);
  map.linear().topLeftCorner(axes, axes) =
      Eigen::Map<const RowMajor3>(transform.matrix.data()).topLeftCorner(axes, axes);
  map.translation().head(axes) = ToEigen(transform.offset).head(axes);
  return map;
}

Affine FromEigen(const Eigen::Affine3d& map) {
  Affine transform;
  Eigen::Map<RowMajor3>(transform.matrix.data()) = map.linear();
  transform.offset = FromEigen(Eigen::Vector3d(map.translation()));
  return transform;
}

Matrix34 IndexMap(const Grid& output, const Affine& transform, const Grid& input) {
  const Eigen::Affine3d map = ToEigen(transform, input.dimension);
  const Eigen::Affine3d to_input = IndexToPoint(input).inverse();
  return SnapToHalves((to_input * map * IndexToPoint(output)).affine(),
                      to_input.translation().cwiseAbs().maxCoeff());
}

Region BoxReached(const Matrix34& map, const Region& tile, const Size3& size,
                  const Eigen::Vector3d& play) {
  const Eigen::Vector3d half = CentreIndex({tile.size});
  const Eigen::Vector3d middle = map * (ToEigen(tile.first) + half).homogeneous();
  const Eigen::Vector3d spread = map.leftCols<3>().cwiseAbs() * half + play;
  Region box;
  for (int axis = 0; axis < 3; ++axis) {
    const auto last = static_cast<double>(size[axis] - 1);
    const auto voxel = [&](double index) {
      return static_cast<std::size_t>(std::clamp(index, 0.0, last));
    };
    box.first[axis] = voxel(std::floor(middle[axis] - spread[axis]));
    box.size[axis] = voxel(std::ceil(middle[axis] + spread[axis])) + 1 - box.first[axis];
  }
  return box;
}

FixedPointMap ToFixedPoint(Matrix34 map, const Grid& output) {
  const double reach = (map.cwiseAbs() * (2 * CentreIndex(output)).homogeneous()).maxCoeff();
  Require(reach < kLargestPosition && map.cwiseAbs().maxCoeff() < kLargestPosition,
          "the transform reaches {:.3g} voxels from the input's origin; the limit is {:.3g}", reach,
          kLargestPosition);
  map.col(3).array() += 0.5;
  FixedPointMap fixed{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      fixed[row].s[column] = std::llround(map(row, column) * kFixedPointOne);
    }
  }
  return fixed;
}

FixedPointMap Between(const FixedPointMap& whole, const Size3& output_first,
                      const Size3& input_first) {
  FixedPointMap map = whole;
  for (std::size_t row = 0; row < 3; ++row) {
    // Unsigned, since a position far outside the input may wrap around, to another one outside.
    cl_ulong start = map[row].s[3] - input_first[row] * static_cast<cl_ulong>(kFixedPointOne);
    for (std::size_t axis = 0; axis < 3; ++axis) start += map[row].s[axis] * output_first[axis];
    map[row].s[3] = static_cast<cl_long>(start);
  }
  return map;
}

std::array<bool, 3> AxesOnGrid(const Matrix34& map) {
  const auto whole = [&](int row) { return map.row(row) == map.row(row).array().round().matrix(); };
  return {whole(0), whole(1), whole(2)};
}

}  // namespace voxcl
