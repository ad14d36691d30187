#include "core/tuning.h"

#include <algorithm>
#include <array>

#include "core/require.h"

namespace voxcl {
namespace {

constexpr std::size_t kCpuLanes = 16;

struct Setting {
  const char* name;
  std::size_t Tuning::* value;
  std::size_t gpu;
  std::size_t cpu;
  std::size_t least = 1;
};

constexpr std::array kSettings{
    // Whether a device that shares host memory works on the caller's pixels in place.
    Setting{"zero_copy", &Tuning::zero_copy, 1, 1, 0},
    // The size of one pinned staging slot, and the most threads that fill it.
    Setting{"staging_kib", &Tuning::staging_kib, 16384, 16384},
    Setting{"copy_threads", &Tuning::copy_threads, 12, 12},
    // The most threads that fault in a host output while the device works.
    Setting{"fault_threads", &Tuning::fault_threads, 4, 0, 0},
    // The work in one launch for each compute unit, where a step is one bilinear look-up. Some
    // systems reset a GPU whose launch lasts two seconds, and this takes a fraction of one.
    Setting{"launch_steps", &Tuning::launch_steps, 1U << 28U, 1U << 26U},
    // Whether small images get the 64-bit offsets that large ones need.
    Setting{"wide_index", &Tuning::wide_index, 0, 0, 0},
    // Whether kernels may use one vendor's instructions where the device has them.
    Setting{"vendor_extensions", &Tuning::vendor_extensions, 1, 1, 0},
    // Whether wide pixel types get double arithmetic where the device has it.
    Setting{"double_precision", &Tuning::double_precision, 1, 1, 0},
    // The vectors and rows of a work-item that visits each voxel once.
    Setting{"sweep_x", &Tuning::sweep_x, 1, 32},
    Setting{"sweep_rows", &Tuning::sweep_rows, 4, 4},
    // The outputs that share their loads in a convolution across rows.
    Setting{"convolve_run", &Tuning::convolve_run, 8, 8},
    // A resampling group, and the rows and slices that each of its work-items covers.
    Setting{"resample_group_x", &Tuning::resample_group_x, 16, 1},
    Setting{"resample_group_y", &Tuning::resample_group_y, 16, 1},
    Setting{"resample_group_z", &Tuning::resample_group_z, 1, 1},
    Setting{"resample_rows", &Tuning::resample_rows, 1, 16},
    Setting{"resample_slices", &Tuning::resample_slices, 8, 16},
    // The group for cubic interpolation, whose many look-ups gain from a cube.
    Setting{"cubic_group_x", &Tuning::cubic_group_x, 4, 1},
    Setting{"cubic_group_y", &Tuning::cubic_group_y, 4, 1},
    Setting{"cubic_group_z", &Tuning::cubic_group_z, 8, 1},
    // The group, rows and slices for warping, whose field streams in along rows.
    Setting{"warp_group_x", &Tuning::warp_group_x, 32, 16},
    Setting{"warp_group_y", &Tuning::warp_group_y, 8, 1},
    Setting{"warp_rows", &Tuning::warp_rows, 1, 1},
    Setting{"warp_slices", &Tuning::warp_slices, 8, 1},
    // The same for demons.
    Setting{"demons_group_x", &Tuning::demons_group_x, 32, 1},
    Setting{"demons_group_y", &Tuning::demons_group_y, 8, 1},
    Setting{"demons_rows", &Tuning::demons_rows, 1, 64},
    Setting{"demons_slices", &Tuning::demons_slices, 32, 1},
    // The views backprojected in one pass over the volume, and the FFT's working set.
    Setting{"fdk_batch_views", &Tuning::fdk_batch_views, 64, 64},
    Setting{"fdk_filter_kib", &Tuning::fdk_filter_kib, 65536, 4096},
    // The slabs of a volume that would fit, so that each goes home while the next is computed.
    Setting{"fdk_slabs", &Tuning::fdk_slabs, 8, 1},
    Setting{"fdk_least_slab_kib", &Tuning::fdk_least_slab_kib, 262144, 262144},
    // A backprojection group, a CPU work-item's voxel columns along x and z, and the longest
    // column.
    Setting{"fdk_group_x", &Tuning::fdk_group_x, 16, 1},
    Setting{"fdk_group_z", &Tuning::fdk_group_z, 16, 1},
    Setting{"fdk_columns", &Tuning::fdk_columns, 1, 16},
    Setting{"fdk_layers", &Tuning::fdk_layers, 1, 8},
    Setting{"fdk_run", &Tuning::fdk_run, 32, 256},
    // For statistics: the work-items of a team, the teams of a group, the vectors that a work-item
    // loads at once, the strips ahead that it prefetches, and the groups for each compute unit.
    Setting{"stats_team", &Tuning::stats_team, 32, 1},
    Setting{"stats_teams", &Tuning::stats_teams, 8, 1},
    Setting{"stats_depth", &Tuning::stats_depth, 16, 16},
    Setting{"stats_ahead", &Tuning::stats_ahead, 1, 0, 0},
    Setting{"stats_unit_groups", &Tuning::stats_unit_groups, 2, 8},
    // A median group, the outputs of a work-item, and the largest window for a sorting network.
    Setting{"median_group_x", &Tuning::median_group_x, 32, 32},
    Setting{"median_group_y", &Tuning::median_group_y, 8, 8},
    Setting{"median_run", &Tuning::median_run, 32, 8},
    Setting{"median_network", &Tuning::median_network, 125, 125, 0},
    // The group that sums a small search box, and the boxes that it takes in turn.
    Setting{"spot_group_x", &Tuning::spot_group_x, 16, 1},
    Setting{"spot_group_y", &Tuning::spot_group_y, 2, 1},
    Setting{"spot_run", &Tuning::spot_run, 1, 16},
};

bool IsAmpereOrLater(const DeviceInfo& device) {
  constexpr cl_device_info kComputeCapabilityMajor = 0x4000;
  constexpr cl_uint kAmpere = 8;
  cl_uint major = 0;
  return device.platform == "NVIDIA CUDA" &&
         clGetDeviceInfo(device.id, kComputeCapabilityMajor, sizeof major, &major, nullptr) ==
             CL_SUCCESS &&
         major >= kAmpere;
}

}  // namespace

Tuning ChooseTuning(const DeviceInfo& device, const DeviceOptions& options) {
  Tuning tuning;
  tuning.gpu_style = options.style == KernelStyle::kAutomatic ? device.type != DeviceType::kCpu
                                                              : options.style == KernelStyle::kGpu;
  tuning.lanes = tuning.gpu_style ? 1 : kCpuLanes;
  for (const Setting& setting : kSettings) {
    tuning.*setting.value = tuning.gpu_style ? setting.gpu : setting.cpu;
  }
  // An integrated GPU's compute units are many but small.
  if (device.type == DeviceType::kGpu && device.shares_host_memory) tuning.launch_steps /= 8;
  for (const auto& [name, value] : options.tuning) {
    const auto* setting =
        std::ranges::find_if(kSettings, [&](const Setting& known) { return name == known.name; });
    Require(setting != kSettings.end(), "there is no tuning setting named \"{}\"", name);
    Require(value >= setting->least, "the tuning setting {} must be at least {}", name,
            setting->least);
    tuning.*setting->value = value;
  }
  if (!device.has_double) tuning.double_precision = 0;
  tuning.ampere = tuning.gpu_style && tuning.vendor_extensions != 0 && IsAmpereOrLater(device);
  return tuning;
}

}  // namespace voxcl
