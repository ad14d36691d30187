#include <voxcl/demons_solver.h>
#include <voxcl/field.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/operands.h"
#include "core/transfer.h"
#include "registration/demons_kernels.h"
#include "registration/roles.h"
#include "resample/field_input.h"

namespace voxcl {

/// The working buffers, and the order of passes that makes each variant. A pass reads one field and
/// writes the spare one, which then takes its place.
class DemonsSolver::Engine {
 public:
  Engine(const DeviceImage& fixed, const DeviceImage& moving)
      : device_(fixed.GetDevice()),
        runtime_(device_.GetRuntime()),
        grid_(fixed.GetGrid()),
        kernels_(runtime_, grid_, moving.GetGrid()),
        fixed_(Import(fixed, kFixed)),
        moving_(Import(moving, kMoving)),
        field_(Allocate(FieldValues(), kField)),
        spare_(Allocate(FieldValues(), kField)) {
    runtime_.FillWithZeros(field_.Memory(), PlaneBytes(FieldValues()));
  }

  void SetField(const DeviceImage& given) {
    const DeviceImage field = FieldInput(device_, given, kInitialField);
    RequireSameDimension(grid_, kFixed, field.GetGrid(), kInitialField);
    kernels_.Import(field.GetGrid().Matches(grid_) ? field : ResampleField(field, grid_), field_);
    warped_is_current_ = false;
  }

  void SetField(const ImageView& given) {
    SetField(HostOperand(device_, given, kInitialField).OnDevice());
  }

  Tally Step(const DemonsSettings& settings, bool measured) {
    const DemonsPlan plan(settings, grid_.dimension);
    kernels_.Configure(plan, measured);
    if (plan.KeepsUpdateApart() && update_.Memory() == nullptr) {
      update_ = Allocate(FieldValues(), "the update");
    }
    if (plan.IsClassic()) {
      Smooth(field_, plan.field, Finish::kAddForce);
    } else {
      ForceFromWarped(plan);
    }
    // MeasureUpdate would overwrite the force's totals, so they are read before it.
    const bool read_early = measured && MeasuresUpdate(plan);
    const Tally early = read_early ? kernels_.ReadTally() : Tally{};
    if (plan.KeepsUpdateApart()) ApplyUpdate(plan);
    if (!plan.IsClassic()) Smooth(field_, plan.field, Finish::kWarpMoving);
    warped_is_current_ = !plan.IsClassic();
    return measured && !read_early ? kernels_.ReadTally() : early;
  }

  void Export(const DeviceImage& field) {
    RequireOutput(device_, field, FieldFormat(grid_), kField);
    kernels_.Export(field_, field);
  }

  void Download(const MutableImageView& target) {
    RequireField(target.format, kField);
    RequireShape(target.format, {grid_, target.format.type, grid_.dimension}, kField);
    const DeviceImage exported(device_, FieldFormat(grid_), spare_.Memory());
    const bool narrow = target.format.type == PixelType::kFloat32;
    if (narrow && !UsesHostMemory(runtime_)) {
      Export(exported);
      return exported.Download(target);
    }
    const HostOperand operand(device_, target, kField);
    Export(narrow ? operand.OnDevice() : exported);
    if (!narrow) Convert(runtime_, exported, operand.OnDevice());
    operand.Deliver();
  }

  DeviceImage TakeField() {
    fixed_ = moving_ = spare_ = update_ = warped_ = Buffer();
    // The driver frees them only when the iterations are over.
    device_.Finish();
    DeviceImage field(device_, FieldFormat(grid_));
    Export(field);
    return field;
  }

 private:
  static bool MeasuresUpdate(const DemonsPlan& plan) {
    return plan.Composes() && !plan.settings.first_order && plan.settings.max_step == 0;
  }

  [[nodiscard]] std::size_t FieldValues() const {
    return grid_.dimension * kernels_.ComponentPitch();
  }

  Buffer Allocate(std::size_t values, const char* role) {
    return runtime_.Allocate(PlaneBytes(values), fmt::format("demons' copy of {}", role));
  }

  Buffer Import(const DeviceImage& image, const char* role) {
    Buffer working = Allocate(image.GetGrid().VoxelCount(), role);
    Convert(runtime_, image, {working.Memory(), {image.GetGrid()}, kPlaneMargin});
    return working;
  }

  [[nodiscard]] PassBuffers Reading(const Buffer& field) const {
    return {fixed_, moving_, field, spare_, update_, warped_};
  }

  void Smooth(Buffer& field, const Smoothing& smoothing, Finish finish) {
    const bool fused = smoothing.Radius() <= Smoothing::kLargestFusedRadius;
    if (!fused) SmoothByAxis(field, smoothing);
    if (!fused && finish == Finish::kStoreOnly) return;
    // No kernel gets one buffer twice.
    const Buffer none;
    kernels_.SmoothAndFinish(fused ? smoothing : Smoothing{}, finish,
                             finish == Finish::kStoreOnly
                                 ? PassBuffers{none, none, field, spare_, none, none}
                                 : Reading(field));
    std::swap(field, spare_);
  }

  void SmoothByAxis(Buffer& field, const Smoothing& smoothing) {
    for (std::size_t axis = 0; axis < grid_.dimension; ++axis) {
      for (std::size_t component = 0; component < grid_.dimension; ++component) {
        const std::size_t first = kPlaneMargin + component * kernels_.ComponentPitch();
        Convolve(runtime_, {field.Memory(), {grid_}, first}, {spare_.Memory(), {grid_}, first},
                 axis, smoothing.taps[axis], Boundary::kRepeat);
      }
      std::swap(field, spare_);
    }
  }

  // Each iteration leaves the warped image behind for the next.
  void ForceFromWarped(const DemonsPlan& plan) {
    if (warped_.Memory() == nullptr) warped_ = Allocate(grid_.VoxelCount(), "the warped image");
    if (!warped_is_current_) Smooth(field_, {}, Finish::kWarpMoving);
    kernels_.ForceFromWarped(Reading(field_));
    if (!plan.KeepsUpdateApart()) std::swap(field_, spare_);
  }

  void ApplyUpdate(const DemonsPlan& plan) {
    if (plan.update.Radius() > 0) Smooth(update_, plan.update, Finish::kStoreOnly);
    if (!plan.Composes()) return kernels_.AddUpdate(update_, field_);
    const int squarings = Squarings(plan);
    float scale = std::ldexp(1.0F, -squarings);
    for (int done = 1; done < squarings; ++done) {
      kernels_.ComposeUpdate(update_, std::exchange(scale, 1.0F), true, {}, spare_);
      std::swap(update_, spare_);
    }
    kernels_.ComposeUpdate(update_, scale, squarings > 0, field_, spare_);
    std::swap(field_, spare_);
  }

  // ITK's rule: enough to start the exponential from an update of a quarter of a voxel.
  int Squarings(const DemonsPlan& plan) {
    constexpr double kMost = 64;
    if (plan.settings.first_order) return 0;
    double count = std::ceil(2 + std::log2(plan.settings.max_step));
    if (MeasuresUpdate(plan)) {
      kernels_.MeasureUpdate(update_);
      const double longest = std::sqrt(kernels_.ReadTally().largest);
      count = std::floor(3 + std::log2(longest / grid_.SmallestSpacing()));
    }
    return static_cast<int>(std::clamp(count, 0.0, kMost));
  }

  Device device_;
  Runtime& runtime_;
  Grid grid_;
  DemonsKernels kernels_;
  Buffer fixed_;
  Buffer moving_;
  Buffer field_;
  Buffer spare_;
  Buffer update_;
  Buffer warped_;
  bool warped_is_current_ = false;
};

DemonsSolver::DemonsSolver(const DeviceImage& fixed, const DeviceImage& moving) {
  RequirePair(fixed.GetDevice(), fixed, moving);
  engine_ = std::make_unique<Engine>(fixed, moving);
}

DemonsSolver::~DemonsSolver() = default;
DemonsSolver::DemonsSolver(DemonsSolver&& other) noexcept = default;
DemonsSolver& DemonsSolver::operator=(DemonsSolver&& other) noexcept = default;

void DemonsSolver::SetField(const DeviceImage& field) { engine_->SetField(field); }

void DemonsSolver::SetField(const ImageView& field) { engine_->SetField(field); }

void DemonsSolver::Step(const DemonsSettings& settings) { engine_->Step(settings, false); }

DemonsStatistics DemonsSolver::MeasuredStep(const DemonsSettings& settings) {
  const Tally tally = engine_->Step(settings, true);
  const auto [squared_difference, squared_change, count] = FromEigen(tally.sums);
  if (count == 0) return {};
  return {squared_difference / count, std::sqrt(squared_change / count),
          static_cast<std::size_t>(count)};
}

void DemonsSolver::GetField(const DeviceImage& field) const { engine_->Export(field); }

void DemonsSolver::GetField(const MutableImageView& field) const { engine_->Download(field); }

DeviceImage DemonsSolver::TakeField() && { return std::exchange(engine_, nullptr)->TakeField(); }

}  // namespace voxcl
