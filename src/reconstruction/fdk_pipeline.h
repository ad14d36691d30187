#pragma once

#include <voxcl/image_stream.h>

#include <optional>
#include <vector>

#include "core/paced_progress.h"
#include "reconstruction/backprojector.h"
#include "reconstruction/corrector.h"
#include "reconstruction/ramp_filter.h"
#include "reconstruction/volume_finisher.h"

namespace voxcl {

/// Reconstructs one slab. Views are corrected into a batch as they arrive, and a full batch is
/// filtered and backprojected. All memory is allocated on construction.
class FdkPipeline {
 public:
  /// `voxels` holds `slab` of the plan's volume. The plan must outlive this.
  FdkPipeline(const FdkPlan& plan, const Batching& batching, const Region& slab,
              const DeviceImage& voxels, Progress progress);

  /// Makes a driver that allocates at first use fail now, if it will.
  void Touch();

  /// These take the next views. A device image holds the band alone, and a source all pixels.
  void Add(const DeviceImage& views);
  void Add(const ImageSource& views);
  [[nodiscard]] std::size_t Received() const { return received_; }

  /// Backprojects a batch that is not full yet, so that a preview has it.
  void Flush();
  DeviceImage Preview();
  void Finish();

  /// For each row of the band. Waits for queued work.
  std::vector<cl_uint> Repairs() { return corrector_.Repairs(); }

 private:
  struct Landing {
    DeviceImage views;
    compute::event used;
  };

  [[nodiscard]] DeviceImage AllocateBatch(PixelType type) const;
  template <class CorrectPortion>
  void InPortions(std::size_t views, const CorrectPortion& correct);
  void Correct(const DeviceImage& stack, std::size_t first_slice, std::size_t count);
  void Backproject();

  const FdkPlan& plan_;
  Batching batching_;
  DeviceImage voxels_;
  Runtime& runtime_;
  Corrector corrector_;
  FilteredViews filtered_;
  Backprojector backprojector_;
  RampFilter filter_;
  VolumeFinisher finisher_;
  DeviceImage batch_;
  std::optional<AxialBlur> blur_;
  std::vector<Landing> landings_;
  PacedProgress progress_;
  std::size_t received_ = 0;
  std::size_t added_ = 0;
};

}  // namespace voxcl
