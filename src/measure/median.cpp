#include <voxcl/median.h>

#include <algorithm>
#include <utility>

#include "core/keys.h"
#include "core/pieces.h"
#include "core/require.h"
#include "filter/convolve.h"

namespace voxcl {
namespace {

constexpr const char* kInput = "the image to filter";
constexpr const char* kOutput = "the filtered image";

// What MERGE_RUNS in kernels/measure/median_network.cl can sort.
constexpr std::size_t kLongestList = 128;

/// Along an axis with one voxel, a window only repeats each value, which leaves its median alone.
Size3 RadiusIn(const Grid& grid, Size3 radius) {
  double window = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (grid.size[axis] == 1) radius[axis] = 0;
    window *= 2 * static_cast<double>(radius[axis]) + 1;
  }
  Require(window <= MedianFilter::kLargestWindow,
          "a median's window has at most {} voxels, but the radius {} gives {}",
          MedianFilter::kLargestWindow, radius, window);
  return radius;
}

/// One run of the filter, on axes that are swapped so that the window extends along z if it can.
class Pass {
 public:
  Pass(const DeviceImage& input, const DeviceImage& output, const Size3& radius)
      : runtime_(input.GetDevice().GetRuntime()),
        input_(input),
        output_(output),
        swapped_(radius[2] == 0),
        radius_(radius),
        size_(input.GetGrid().size) {
    if (!swapped_) return;
    std::swap(radius_[1], radius_[2]);
    std::swap(size_[1], size_[2]);
  }

  void Run() const {
    // Wide keys take twice the registers.
    const std::size_t cost = Window() * DivideUp(SizeOf(input_.Format().type), sizeof(cl_int));
    const bool fits = Slot() * std::max<std::size_t>(2 * radius_[2], 1) <= kLongestList;
    return fits && cost <= runtime_.GetTuning().median_network ? ByNetwork() : BySearch();
  }

 private:
  [[nodiscard]] std::size_t Plane() const { return (2 * radius_[0] + 1) * (2 * radius_[1] + 1); }
  [[nodiscard]] std::size_t Window() const { return Plane() * (2 * radius_[2] + 1); }

  [[nodiscard]] std::size_t Slot() const {
    std::size_t slot = 1;
    while (slot < Plane()) slot *= 2;
    return slot;
  }

  [[nodiscard]] BuildOptions Options(const char* kernel) const {
    return KeyOptions(runtime_, input_.Format().type)
        .Define("RADIUS_X", radius_[0])
        .Define("RADIUS_Y", radius_[1])
        .Define("RADIUS_Z", radius_[2])
        .Only(kernel);
  }

  void ByNetwork() const {
    constexpr const char* kName = "MedianByNetwork";
    const Tuning& tuning = runtime_.GetTuning();
    const std::size_t run = RoundUp(tuning.median_run, 2);
    const BuildOptions options = Options(kName).Define("SLOT", Slot()).Define("RUN", run);
    // Swapped, y runs through slices, which share nothing and of which there may be just one.
    const Size3 group = swapped_ ? Size3{tuning.median_group_x, 1, tuning.median_group_y}
                                 : Size3{tuning.median_group_x, tuning.median_group_y, 1};
    Launch(Kernel(runtime_, MedianFilter::GetOpenCLSource(), options, kName, group), run, Window());
  }

  void BySearch() const {
    constexpr const char* kName = "MedianBySearch";
    constexpr std::size_t kStepsPerValue = 4;
    Size3 group = RowGroup(runtime_.GetTuning());
    if (swapped_) std::swap(group[1], group[2]);
    Launch(Kernel(runtime_, MedianFilter::GetOpenCLSource(), Options(kName), kName, group), 1,
           kStepsPerValue * Window());
  }

  /// A work-item has `run` outputs along z.
  void Launch(Kernel kernel, std::size_t run, std::size_t steps) const {
    const Size3 unit{1, kernel.Group()[1], kernel.Group()[2] * run};
    InShortLaunches(runtime_, size_, unit, steps, [&](const Region& part) {
      kernel.Launch(
          RowItems(runtime_.GetTuning(), {size_[0], part.size[1], DivideUp(part.size[2], run)}),
          input_, Describe(input_, swapped_).layout, output_, Describe(output_, swapped_).layout,
          Int(part.first[1]), Int(part.first[2]));
    });
  }

  Runtime& runtime_;
  const DeviceImage& input_;
  const DeviceImage& output_;
  bool swapped_;
  Size3 radius_;
  Size3 size_;
};

}  // namespace

MedianFilter::MedianFilter(Device device, const Size3& radius)
    : device_(std::move(device)), radius_(radius) {}

DeviceImage MedianFilter::Run(const DeviceImage& input) const {
  DeviceImage output(device_, input.Format().Packed());
  Run(input, output);
  return output;
}

void MedianFilter::Run(const DeviceImage& input, const DeviceImage& output) const {
  RequireInput(device_, input, kInput);
  RequireOutput(device_, output, input.Format(), kOutput, {&input});
  Pass(input, output, RadiusIn(input.GetGrid(), radius_)).Run();
}

Image MedianFilter::Run(const ImageView& input) const {
  Image output(input.format.Packed());
  Run(input, output.MutableView());
  return output;
}

void MedianFilter::Run(const ImageView& input, const MutableImageView& output) const {
  Run(SourceOf(input, kInput), TargetOf(output, kOutput));
}

void MedianFilter::Run(const ImageSource& input, const ImageTarget& output) const {
  RequireComponents(input.Format(), kInput);
  RequireShape(output.Format(), input.Format(), kOutput);
  const Size3 radius = RadiusIn(input.GetGrid(), radius_);
  const auto filter = [&](const DeviceImage& from, const DeviceImage& to, const Region& /*box*/) {
    Pass(from, to, radius).Run();
  };
  RunInPieces(device_, {"the median filter", radius, filter}, input, output);
}

}  // namespace voxcl
