#include <voxcl/median.h>

#include <algorithm>
#include <utility>

#include "core/keys.h"
#include "core/operands.h"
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
    Kernel(runtime_, MedianFilter::GetOpenCLSource(), options, kName, group)
        .Launch(RowItems(tuning, {size_[0], size_[1], DivideUp(size_[2], run)}), input_,
                Describe(input_, swapped_).layout, output_, Describe(output_, swapped_).layout);
  }

  void BySearch() const {
    constexpr const char* kName = "MedianBySearch";
    // Some systems reset a GPU whose launch takes seconds.
    constexpr std::size_t kLaunchValues = std::size_t{1} << 31U;
    const Tuning& tuning = runtime_.GetTuning();
    Kernel kernel(runtime_, MedianFilter::GetOpenCLSource(), Options(kName), kName,
                  RowGroup(tuning));
    const std::size_t rows = size_[1] * size_[2];
    const std::size_t batch = DivideUp(kLaunchValues, size_[0] * Window());
    for (std::size_t first = 0; first < rows; first += batch) {
      const std::size_t end = std::min(first + batch, rows);
      kernel.Launch(RowItems(tuning, {size_[0], end - first, 1}), input_,
                    Describe(input_, swapped_).layout, output_, Describe(output_, swapped_).layout,
                    cl_ulong{first}, cl_ulong{end});
    }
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
  const HostOperand source(device_, input, kInput);
  const HostOperand target(device_, output, kOutput);
  Run(source.OnDevice(), target.OnDevice());
  target.Deliver();
}

}  // namespace voxcl
