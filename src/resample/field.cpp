#include <voxcl/field.h>

#include "core/kernel_sources.h"
#include "core/pieces.h"
#include "core/pixel_traits.h"
#include "core/require.h"
#include "filter/convolve.h"
#include "resample/field_input.h"
#include "resample/index_map.h"
#include "resample/sampler.h"

namespace voxcl {
namespace {

constexpr const char* kField = "the displacement field";

/// Queues a kernel that samples `field`, and whose last arguments are a new image and its layout.
template <class... Arguments>
DeviceImage Derive(const char* kernel, const DeviceImage& field, const ImageFormat& format,
                   const Arguments&... arguments) {
  RequireSameDimension(field.GetGrid(), kField, format.grid, "the result's grid");
  Runtime& runtime = field.GetDevice().GetRuntime();
  const KernelSampler sampler = MakeSampler(field.Format());
  DeviceImage result(field.GetDevice(), format);
  Sweep(runtime, FieldKernels::GetOpenCLSource(),
        SamplerOptions(runtime, {}, sampler)
            .Define("DIMENSION", format.grid.dimension)
            .Define("VOXEL_STRIDE", format.grid.dimension),
        kernel, format.grid.size, field, sampler, arguments..., result, LayoutOf(format));
  return result;
}

/// An inverse that is exact at its voxels is furthest off between them, where the field's points
/// land. This moves each voxel against half of what a round trip from the field's grid misses
/// by there, which shares the error between the two directions.
DeviceImage ForRoundTrips(const DeviceImage& field, const DeviceImage& inverse) {
  const KernelDisplacedMap against{
      {}, ToKernelMatrix(Eigen::Matrix3d(-0.5 * Eigen::Matrix3d::Identity()))};
  return ComposeFields(inverse, Derive("MapField", ComposeFields(field, inverse),
                                       FieldFormat(field.GetGrid()), against));
}

Eigen::Vector3d ValueAt(const ImageView& field, const Eigen::Array3d& voxel) {
  const ImageFormat& format = field.format;
  const Eigen::Array<std::size_t, 3, 1> at = voxel.cast<std::size_t>();
  const auto* row = static_cast<const std::byte*>(field.data) + at.z() * format.SlicePitch() +
                    at.y() * format.RowPitch();
  Eigen::Vector3d value = Eigen::Vector3d::Zero();
  WithPixel(format.type, [&](auto pixel) {
    std::copy_n(reinterpret_cast<const decltype(pixel)*>(row) + at.x() * format.components,
                format.components, value.data());
  });
  return value;
}

Eigen::Vector3d Interpolate(const ImageView& field, const Eigen::Array3d& index) {
  const Eigen::Array3d last = 2 * CentreIndex(field.format.grid);
  const Eigen::Array3d inside = index.max(0).min(last);
  const Eigen::Array3d cell = inside.floor();
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (int corner = 0; corner < 8; ++corner) {
    const Eigen::Array3d voxel = cell + Eigen::Array3d(corner & 1, (corner >> 1) & 1, corner >> 2);
    const double weight = (1 - (inside - voxel).abs()).prod();
    if (weight > 0) sum += weight * ValueAt(field, voxel);
  }
  return sum;
}

}  // namespace

void RequireField(const ImageFormat& format, const std::string& role) {
  Require(format.components == format.grid.dimension,
          "{} has {} components a pixel, but a {}D field needs {}", role, format.components,
          format.grid.dimension, format.grid.dimension);
  Require(!TraitsOf(format.type).integer, "{} has {} components, but needs float32 or float64",
          role, Name(format.type));
}

DeviceImage FieldInput(const Device& device, const DeviceImage& field, const std::string& role) {
  RequireField(field.Format(), role);
  RequireInput(device, field, role, field.Format().components);
  return field.Format().type == PixelType::kFloat32 ? field : FloatCopy(field);
}

DeviceImage ResampleField(const DeviceImage& field, const Grid& grid) {
  return Derive("Compose", FieldInput(field.GetDevice(), field, kField), FieldFormat(grid),
                MakeDisplacedMap(grid, field.GetGrid()), cl_mem{}, KernelLayout{});
}

Image ResampleField(const Device& device, const ImageView& field, const Grid& grid) {
  const ImageSource source = SourceOf(field, kField);
  RequireSameDimension(field.format.grid, kField, grid, "the result's grid");
  Image result(FieldFormat(grid));

  Runtime& runtime = device.GetRuntime();
  const Matrix34 map = IndexMap(grid, {}, field.format.grid);
  const auto box_of = [&](const Region& tile) {
    return Widened(BoxReached(map, tile, field.format.grid.size), {1, 1, 1},
                   field.format.grid.size);
  };
  const auto demand = [&](const Region& tile, const Allowance& /*allowance*/) {
    const std::size_t narrowed = field.format.type == PixelType::kFloat32 ? 0 : 1;
    return InputPiece::DemandOf(runtime, source, box_of(tile)) +
           Demand::Buffers(PackedBytes(result.Format(), box_of(tile)), narrowed) +
           Demand::Buffers(PackedBytes(result.Format(), tile));
  };
  const auto run = [&](const Region& tile, const Allowance& /*allowance*/) {
    const InputPiece input(device, source, box_of(tile));
    ResampleField(input.OnDevice(), grid.Part(tile)).Download(result.MutableView().Part(tile));
  };
  Backlog(grid.Whole()).WorkThrough(runtime, {"resampling the field", demand, run});
  return result;
}

DeviceImage ComposeFields(const DeviceImage& first, const DeviceImage& second) {
  constexpr const char* kFirst = "the first field";
  constexpr const char* kSecond = "the second field";
  const Grid& grid = first.GetGrid();
  RequireSameDimension(grid, kFirst, second.GetGrid(), kSecond);
  const DeviceImage outer = FieldInput(first.GetDevice(), first, kFirst);
  return Derive("Compose", FieldInput(first.GetDevice(), second, kSecond), FieldFormat(grid),
                MakeDisplacedMap(grid, second.GetGrid()), outer, LayoutOf(outer.Format()));
}

DeviceImage InvertField(const DeviceImage& field, const Grid& grid) {
  return Derive("Invert", FieldInput(field.GetDevice(), field, kField), FieldFormat(grid),
                MakeDisplacedMap(grid, field.GetGrid()),
                ToKernelMatrix(Eigen::Matrix3d(IndexToPoint(field.GetGrid()).linear())));
}

DeviceImage InvertField(const DeviceImage& field, const Grid& grid, const Affine& linear) {
  const Eigen::Affine3d back = ToEigen(linear, grid.dimension).inverse();
  Require(back.matrix().allFinite(), "the linear part of {} flattens space", kField);
  const DeviceImage whole = FieldInput(field.GetDevice(), field, kField);
  const DeviceImage rest =
      Derive("MapField", whole, FieldFormat(whole.GetGrid()), FollowedBy(whole.GetGrid(), back));

  // Where the voxels of `grid` are before the linear part. The directions need not be unit vectors.
  Grid before = grid;
  before.origin = FromEigen(Eigen::Vector3d(back * ToEigen(grid.origin)));
  Eigen::Map<RowMajor3>(before.direction.data()) =
      back.linear() * Eigen::Map<const RowMajor3>(grid.direction.data());
  return Derive("MapField", ForRoundTrips(rest, InvertField(rest, before)), FieldFormat(grid),
                KernelDisplacedMap{FollowedBy(grid, back).from_index,
                                   ToKernelMatrix(Eigen::Matrix3d(Eigen::Matrix3d::Identity()))});
}

DeviceImage JacobianDeterminant(const DeviceImage& field) {
  return Derive("JacobianDeterminant", FieldInput(field.GetDevice(), field, kField),
                {field.GetGrid()}, ToVoxels(field.GetGrid()));
}

std::vector<Vector3> DisplacePoints(const ImageView& field, std::vector<Vector3> points) {
  RequireHostImage(field.format, field.data, kField);
  RequireField(field.format, kField);
  const Eigen::Affine3d to_index = IndexToPoint(field.format.grid).inverse();
  for (Vector3& point : points) {
    Require(AllFinite(point), "the point {} must be finite", point);
    point = FromEigen(ToEigen(point) + Interpolate(field, to_index * ToEigen(point)));
  }
  return points;
}

}  // namespace voxcl
