#pragma once

#include <voxcl/device.h>

#include <cstddef>

namespace voxcl {

/// The tile shapes and batch sizes of one device. tuning.cpp has the values and their meaning.
struct Tuning {
  bool gpu_style = false;
  std::size_t lanes = 1;  ///< Neighbouring voxels that a work-item handles as one vector.
  bool ampere = false;  ///< Whether GPU kernels may use the PTX of NVIDIA's compute capability 8.0.

  std::size_t zero_copy = 0;
  std::size_t staging_kib = 0;
  std::size_t copy_threads = 0;
  std::size_t fault_threads = 0;
  std::size_t launch_steps = 0;
  std::size_t wide_index = 0;
  std::size_t vendor_extensions = 0;
  std::size_t double_precision = 0;
  std::size_t sweep_x = 0;
  std::size_t sweep_rows = 0;
  std::size_t convolve_run = 0;
  std::size_t resample_group_x = 0;
  std::size_t resample_group_y = 0;
  std::size_t resample_group_z = 0;
  std::size_t resample_rows = 0;
  std::size_t resample_slices = 0;
  std::size_t cubic_group_x = 0;
  std::size_t cubic_group_y = 0;
  std::size_t cubic_group_z = 0;
  std::size_t warp_group_x = 0;
  std::size_t warp_group_y = 0;
  std::size_t warp_rows = 0;
  std::size_t warp_slices = 0;
  std::size_t demons_group_x = 0;
  std::size_t demons_group_y = 0;
  std::size_t demons_rows = 0;
  std::size_t demons_slices = 0;
  std::size_t fdk_batch_views = 0;
  std::size_t fdk_filter_kib = 0;
  std::size_t fdk_slabs = 0;
  std::size_t fdk_least_slab_kib = 0;
  std::size_t fdk_group_x = 0;
  std::size_t fdk_group_z = 0;
  std::size_t fdk_columns = 0;
  std::size_t fdk_layers = 0;
  std::size_t fdk_run = 0;
  std::size_t stats_team = 0;
  std::size_t stats_teams = 0;
  std::size_t stats_depth = 0;
  std::size_t stats_ahead = 0;
  std::size_t stats_unit_groups = 0;
  std::size_t median_group_x = 0;
  std::size_t median_group_y = 0;
  std::size_t median_run = 0;
  std::size_t median_network = 0;
  std::size_t spot_group_x = 0;
  std::size_t spot_group_y = 0;
  std::size_t spot_run = 0;
};

Tuning ChooseTuning(const DeviceInfo& device, const DeviceOptions& options);

}  // namespace voxcl
