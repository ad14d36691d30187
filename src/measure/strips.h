#pragma once

#include "core/kernel.h"
#include "measure/selected.h"

namespace voxcl {

/// The selected values of an image, shared out as kernels/measure/strips.cl walks them. The
/// components of a pixel count as values along x.
class Strips {
 public:
  /// The most strips of one team, which bounds both rounding errors and 32-bit counts.
  static constexpr std::size_t kLongestRun = 256;

  /// Builds the kernel `name` of statistics.cl. `options` has those that only that kernel needs.
  Strips(Runtime& runtime, const Selected::Box& box, BuildOptions options, const char* name,
         std::size_t longest_run = kLongestRun);

  [[nodiscard]] std::size_t Groups() const { return groups_; }
  [[nodiscard]] std::size_t GroupValues() const { return GroupStrips() * strip_; }

  /// The voxel of a place that a group reports.
  [[nodiscard]] Size3 IndexOf(std::size_t group, std::size_t place) const;

  template <class... Arguments>
  void Launch(const Arguments&... arguments) {
    kernel_.Launch({groups_ * kernel_.Group()[0], kernel_.Group()[1], 1}, image_, mask_, walk_,
                   arguments...);
  }

  // These mirror the kernel's structs.
  struct Pitches {
    cl_ulong first;
    cl_ulong row_pitch;
    cl_ulong slice_pitch;
  };
  struct Walk {
    cl_ulong width;
    cl_ulong height;
    cl_ulong row_strips;
    cl_ulong strips;
    cl_ulong run;
    Pitches image;
    Pitches mask;
  };

 private:
  [[nodiscard]] std::size_t GroupStrips() const { return walk_.run * kernel_.Group()[1]; }

  cl_mem image_;
  cl_mem mask_;
  Region region_;
  Kernel kernel_;
  std::size_t strip_;
  Walk walk_{};
  std::size_t groups_ = 0;
};

/// The 16-bit digits in which values are summed exactly, or 0 if they are summed as floats.
std::size_t DigitsOf(const Runtime& runtime, PixelType type);

}  // namespace voxcl
