#pragma once

#include <fmt/format.h>
#include <voxcl/device_image.h>

#include <boost/compute/kernel.hpp>
#include <string>
#include <type_traits>
#include <vector>

#include "core/arithmetic.h"
#include "core/interruption.h"
#include "core/regions.h"
#include "core/runtime.h"

namespace voxcl {

/// The macros that specialise a program. Image sizes are never among them, so that a new size
/// needs no compilation.
class BuildOptions {
 public:
  /// Starts with the macros of lanes.cl and sweep.cl in kernels/common.
  explicit BuildOptions(const Runtime& runtime) {
    Define("LANES", runtime.GetTuning().lanes);
    Define("VENDOR_EXTENSIONS", runtime.GetTuning().vendor_extensions);
    Define("SWEEP_X", runtime.GetTuning().sweep_x * runtime.GetTuning().lanes);
    Define("SWEEP_ROWS", runtime.GetTuning().sweep_rows);
  }

  template <class Value>
  BuildOptions& Define(const char* name, const Value& value) {
    if constexpr (std::is_same_v<Value, bool>) {
      return Define(name, static_cast<int>(value));
    } else {
      text_ += fmt::format(" -D{}={}", name, value);
      return *this;
    }
  }

  /// Leaves out the source's other kernels, where it marks them with WANTED.
  BuildOptions& Only(const char* kernel) {
    text_ += fmt::format(" -DONE_KERNEL=1 -DKERNEL_{}=1", kernel);
    return *this;
  }

  [[nodiscard]] const std::string& Text() const { return text_; }

 private:
  // Warnings are off because some drivers print them to the application's terminal.
  std::string text_ = "-cl-std=CL1.2 -w";
};

/// A count or index that is known to fit a kernel's int.
inline cl_int Int(std::size_t value) { return static_cast<cl_int>(value); }

/// A kernel argument that reserves local memory.
struct LocalMemory {
  std::size_t bytes;
};

/// A kernel argument whose type a build option decides.
class RawArgument {
 public:
  template <class Value>
  explicit RawArgument(const std::vector<Value>& values)
      : bytes_(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)) {}

  [[nodiscard]] const std::string& Bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// An image's size and pitches as kernels take them; mirrors kernels/common/layout.cl.
struct KernelLayout {
  cl_int4 size;
  cl_long row_pitch;  ///< In values of the pixel type.
  cl_long slice_pitch;
};

KernelLayout LayoutOf(const ImageFormat& format);

/// A kernel and its work-group shape. It holds arguments, so threads do not share one.
class Kernel {
 public:
  /// `group` is a wish: it is halved until the device and the compiled kernel allow it.
  Kernel(Runtime& runtime, const char* source, const BuildOptions& options, std::string name,
         const Size3& group);

  /// The same for a kernel that is compiled for its shape, as GROUP_X, GROUP_Y and GROUP_Z.
  static Kernel Tiled(Runtime& runtime, const char* source, const BuildOptions& options,
                      const std::string& name, const Size3& group);

  /// Another kernel of the same program.
  [[nodiscard]] Kernel Sibling(std::string name, const Size3& group) const {
    return {*runtime_, program_, std::move(name), group};
  }

  [[nodiscard]] const Size3& Group() const { return group_; }

  /// Queues at least `items` work-items: whole groups, so kernels guard their tails.
  template <class... Arguments>
  void Launch(const Size3& items, const Arguments&... arguments) {
    cl_uint index = 0;
    (Bind(index++, arguments), ...);
    Enqueue(items);
  }

 private:
  Kernel(Runtime& runtime, compute::program program, std::string name, const Size3& group);

  template <class Value>
  void Bind(cl_uint index, const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value>);
    SetArgument(index, sizeof(Value), &value);
  }
  void Bind(cl_uint index, cl_mem memory) {
    SetArgument(index, sizeof(cl_mem), static_cast<const void*>(&memory));
  }
  void Bind(cl_uint index, const Buffer& buffer) { Bind(index, buffer.Memory()); }
  void Bind(cl_uint index, const DeviceImage& image) { Bind(index, image.Memory()); }
  void Bind(cl_uint index, LocalMemory memory) { SetArgument(index, memory.bytes, nullptr); }

  void Bind(cl_uint index, const RawArgument& raw) {
    SetArgument(index, raw.Bytes().size(), raw.Bytes().data());
  }

  void SetArgument(cl_uint index, std::size_t bytes, const void* value);
  void Enqueue(const Size3& items);

  Runtime* runtime_;
  compute::program program_;
  std::string name_;
  compute::kernel kernel_;
  Size3 group_{};
  bool local_memory_fits_ = true;
};

inline std::size_t ItemsIn(const Size3& items) { return items[0] * items[1] * items[2]; }

/// The work-items that Kernel::Launch queues for `items`.
inline Size3 InWholeGroups(const Size3& items, const Size3& group) {
  return {RoundUp(items[0], group[0]), RoundUp(items[1], group[1]), RoundUp(items[2], group[2])};
}

/// The group for a kernel that streams through rows, each work-item covering LANES values.
inline Size3 RowGroup(const Tuning& tuning) { return {tuning.gpu_style ? 32U : 4U, 8, 1}; }

/// The work-items with which such a kernel covers `size` values.
inline Size3 RowItems(const Tuning& tuning, const Size3& size) {
  return {DivideUp(size[0], tuning.lanes), size[1], size[2]};
}

/// The group and the work-items of a kernel that uses kernels/common/sweep.cl.
inline Size3 SweepGroup(const Tuning& tuning) {
  return tuning.gpu_style ? Size3{32, 8, 1} : Size3{1, 4, 1};
}
inline Size3 SweepItems(const Tuning& tuning, const Size3& size) {
  return {DivideUp(size[0], tuning.sweep_x * tuning.lanes), DivideUp(size[1], tuning.sweep_rows),
          size[2]};
}

/// Builds such a kernel by itself, and queues it over `size` voxels.
template <class... Arguments>
void Sweep(Runtime& runtime, const char* source, BuildOptions options, const char* name,
           const Size3& size, const Arguments&... arguments) {
  Kernel(runtime, source, options.Only(name), name, SweepGroup(runtime.GetTuning()))
      .Launch(SweepItems(runtime.GetTuning(), size), arguments...);
}

/// How many voxels of `steps` each one launch may cover (see launch_steps in tuning.cpp).
inline std::size_t LaunchVoxels(const Runtime& runtime, std::size_t steps) {
  return runtime.GetTuning().launch_steps * runtime.Info().compute_units / steps;
}

/// Cuts work on `size` voxels into launches that are short enough: across the last axis, and then
/// the middle one, at multiples of `unit`.
template <class Launch>
void InShortLaunches(Runtime& runtime, const Size3& size, const Size3& unit, std::size_t steps,
                     const Launch& launch) {
  const std::size_t rows = LaunchVoxels(runtime, steps) / size[0];
  const auto in_units = [&](std::size_t layers, std::size_t axis) {
    return layers >= size[axis] ? layers
                                : std::max<std::size_t>(layers / unit[axis], 1) * unit[axis];
  };
  InLayers({{}, size}, 2, in_units(rows / size[1], 2), [&](const Region& slices) {
    InLayers(slices, 1, in_units(rows / slices.size[2], 1), [&](const Region& part) {
      launch(part);
      StayInterruptible(runtime, part.VoxelCount() * steps);
    });
  });
}

/// Halves the longest side of `group` until it fits the device and has at most `limit` work-items.
Size3 FitGroup(Size3 group, const DeviceInfo& device, std::size_t limit);

}  // namespace voxcl
