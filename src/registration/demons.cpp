#include <voxcl/demons.h>

#include <algorithm>
#include <utility>

#include "core/arithmetic.h"
#include "core/kernel.h"
#include "core/operands.h"
#include "core/paced_progress.h"
#include "core/pixel_traits.h"
#include "core/require.h"
#include "registration/gaussian.h"
#include "resample/sampler.h"

namespace voxcl {
namespace {

constexpr const char* kFixed = "the fixed image";
constexpr const char* kMoving = "the moving image";
constexpr const char* kField = "the displacement field";

// ITK's defaults.
constexpr double kFieldSigma = 1;
constexpr double kGaussianError = 0.1;

// MARGIN and STRIP of kernels/registration/demons.cl.
constexpr std::size_t kMargin = 32;
constexpr std::size_t kStrip = 256;

/// Mirrors Problem in kernels/registration/demons_force.cl.
struct Problem {
  KernelLayout layout;
  KernelSampler moving;
  KernelDisplacedMap to_moving;
  KernelMatrix to_gradient;
  cl_float8 gaussian;
  cl_long component_pitch;
  cl_float inverse_normaliser;
};

Problem Describe(const Grid& fixed, const Grid& moving, const std::vector<double>& gaussian) {
  const Eigen::Matrix3d steps = IndexToPoint(fixed).linear();
  Eigen::Vector3d squared_spacing = ToEigen(fixed.spacing).array().square();
  if (fixed.dimension == 2) squared_spacing.z() = squared_spacing.head<2>().mean();

  Problem problem{};
  problem.layout = LayoutOf({fixed});
  problem.moving = MakeSampler({moving});
  problem.to_moving = MakeDisplacedMap(fixed, moving);
  problem.to_gradient =
      ToKernelMatrix(Eigen::Matrix3d(steps * (2 * squared_spacing).cwiseInverse().asDiagonal()));
  std::copy(gaussian.begin(), gaussian.end(), problem.gaussian.s);
  problem.component_pitch = static_cast<cl_long>(RoundUp(fixed.VoxelCount(), kMargin));
  problem.inverse_normaliser = static_cast<cl_float>(1 / squared_spacing.mean());
  return problem;
}

/// One registration. It works on float copies of the images and on two fields with separate
/// components, and lets go of all but one field before the result is allocated.
class Solver {
 public:
  Solver(Runtime& runtime, const Grid& fixed, const Grid& moving)
      : runtime_(runtime),
        grid_(fixed),
        gaussian_(DiscreteGaussian(kFieldSigma, kGaussianError)),
        problem_(Describe(fixed, moving, gaussian_)),
        iteration_(Kernel::Tiled(
            runtime, Demons::GetOpenCLSource(), Options(), "DemonsIteration",
            {runtime.GetTuning().demons_group_x, runtime.GetTuning().demons_group_y, 1})) {}

  Buffer Solve(const DeviceImage& fixed_image, const DeviceImage& moving_image,
               const DemonsOptions& options) {
    const Buffer fixed = Import(fixed_image, kFixed);
    const Buffer moving = Import(moving_image, kMoving);
    const std::size_t values = grid_.dimension * problem_.component_pitch;
    Buffer before = AllocateWorking(values, kField);
    Buffer after = AllocateWorking(values, kField);
    runtime_.FillWithZeros(before.Memory(), WorkingBytes(values));

    PacedProgress progress(runtime_, options.progress, options.iterations);
    for (std::size_t done = 1; done <= options.iterations; ++done) {
      iteration_.Launch(IterationItems(), fixed, moving, before, after, problem_);
      std::swap(before, after);
      progress.Queued(done);
    }
    progress.Finish();
    return before;
  }

  void Export(const Buffer& working, const DeviceImage& field) {
    LaunchOverRows("ExportField", grid_, working, problem_.component_pitch, field,
                   LayoutOf(field.Format()));
  }

 private:
  static std::size_t WorkingBytes(std::size_t values) {
    return (values + 2 * kMargin) * sizeof(cl_float);
  }

  [[nodiscard]] BuildOptions Options() const {
    const Tuning& tuning = runtime_.GetTuning();
    return SamplerOptions(runtime_, PixelType::kFloat32, problem_.moving, grid_.VoxelCount())
        .Define("DIMENSION", grid_.dimension)
        .Define("RADIUS", gaussian_.size() - 1)
        .Define("MARGIN", kMargin)
        .Define("STRIP", kStrip)
        .Define("ROWS", tuning.demons_rows)
        .Define("SLICES", tuning.demons_slices);
  }

  [[nodiscard]] Size3 IterationItems() const {
    const Tuning& tuning = runtime_.GetTuning();
    return {DivideUp(grid_.size[0], tuning.gpu_style ? 1 : kStrip),
            DivideUp(grid_.size[1], tuning.demons_rows),
            DivideUp(grid_.size[2], tuning.demons_slices)};
  }

  Buffer AllocateWorking(std::size_t values, const char* purpose) {
    return runtime_.Allocate(WorkingBytes(values), fmt::format("demons' copy of {}", purpose));
  }

  Buffer Import(const DeviceImage& image, const char* role) {
    Buffer working = AllocateWorking(image.GetGrid().VoxelCount(), role);
    LaunchOverRows(fmt::format("Import_{}", TraitsOf(image.Format().type).kernel_name),
                   image.GetGrid(), image, LayoutOf(image.Format()), working);
    return working;
  }

  template <class... Arguments>
  void LaunchOverRows(const std::string& name, const Grid& grid, const Arguments&... arguments) {
    const Tuning& tuning = runtime_.GetTuning();
    iteration_.Sibling(name, RowGroup(tuning)).Launch(RowItems(tuning, grid.size), arguments...);
  }

  Runtime& runtime_;
  Grid grid_;
  std::vector<double> gaussian_;
  Problem problem_;
  Kernel iteration_;
};

Solver MakeSolver(const Device& device, const DeviceImage& fixed, const DeviceImage& moving) {
  RequireInput(device, fixed, kFixed);
  RequireInput(device, moving, kMoving);
  const Grid& grid = fixed.GetGrid();
  Require(grid.dimension == moving.GetGrid().dimension, "{} is {}D, but {} is {}D", kFixed,
          grid.dimension, kMoving, moving.GetGrid().dimension);
  Require(BoundsOf(grid).intersects(BoundsOf(moving.GetGrid())),
          "{} (origin {}) and {} (origin {}) do not overlap in physical space, so nothing would "
          "move; align them first",
          kFixed, grid.origin, kMoving, moving.GetGrid().origin);
  return {device.GetRuntime(), grid, moving.GetGrid()};
}

}  // namespace

Demons::Demons(Device device, DemonsOptions options)
    : device_(std::move(device)), options_(std::move(options)) {}

ImageFormat Demons::FieldFormat(const Grid& grid) {
  return {grid, PixelType::kFloat32, grid.dimension};
}

DeviceImage Demons::Run(const DeviceImage& fixed, const DeviceImage& moving) const {
  Solver solver = MakeSolver(device_, fixed, moving);
  const Buffer solution = solver.Solve(fixed, moving, options_);
  // The driver frees the working buffers only when the iterations are over.
  device_.Finish();
  DeviceImage field(device_, FieldFormat(fixed.GetGrid()));
  solver.Export(solution, field);
  return field;
}

void Demons::Run(const DeviceImage& fixed, const DeviceImage& moving,
                 const DeviceImage& field) const {
  RequireOutput(device_, field, FieldFormat(fixed.GetGrid()), kField);
  Solver solver = MakeSolver(device_, fixed, moving);
  solver.Export(solver.Solve(fixed, moving, options_), field);
}

Image Demons::Run(const ImageView& fixed, const ImageView& moving) const {
  const HostOperand fixed_operand(device_, fixed, kFixed);
  const HostOperand moving_operand(device_, moving, kMoving);
  return Run(fixed_operand.OnDevice(), moving_operand.OnDevice()).Download();
}

}  // namespace voxcl
