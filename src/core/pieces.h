#pragma once

#include <voxcl/device_image.h>
#include <voxcl/image_stream.h>

#include <memory>
#include <optional>

#include "core/budget.h"
#include "core/host_pages.h"
#include "core/image_part.h"
#include "core/operands.h"
#include "core/transfer.h"

namespace voxcl {

// Boxes of host or streamed images, on a device.

/// Copies a box to the start of a buffer, without padding. No queued kernel may use the buffer.
void Load(Runtime& runtime, const ImageSource& source, const Region& box, cl_mem buffer);

/// Writes the part `inner` of an image that is complete to `box` of the target.
void Store(Transfer& transfer, const DeviceImage& image, const Region& inner,
           const ImageTarget& target, const Region& box);

/// A box of an input: the caller's own pixels if the device can use those, else a copy.
class InputPiece {
 public:
  static Demand DemandOf(const Runtime& runtime, const ImageSource& source, const Region& box);

  InputPiece(const Device& device, const ImageSource& source, const Region& box);

  [[nodiscard]] const DeviceImage& OnDevice() const { return copy_ ? *copy_ : shared_->OnDevice(); }

 private:
  std::optional<HostOperand> shared_;
  std::optional<DeviceImage> copy_;
};

const ImageFormat& FormatOf(const AnyImage& image);

/// Checks an input as RequireInput does.
void RequireAnyInput(const Device& device, const AnyImage& image, const std::string& role,
                     std::size_t components = 1);

/// A box of an image that is on the device already, or else an InputPiece.
struct AnyPiece {
  static Demand DemandOf(const Runtime& runtime, const AnyImage& image, const Region& box);
  static AnyPiece Of(const Device& device, const AnyImage& image, const Region& box);

  ImagePart part;
  std::shared_ptr<const InputPiece> owner;
};

/// An InputPiece's counterpart for an output. Kernels fill `computed`, which holds `box` and may
/// have a margin. Made before the inputs travel, it readies the target's memory meanwhile.
class OutputPiece {
 public:
  static Demand DemandOf(const Runtime& runtime, const ImageTarget& target, const Region& box,
                         const Region& computed);

  OutputPiece(const Device& device, const ImageTarget& target, const Region& box,
              const Region& computed);

  [[nodiscard]] const DeviceImage& OnDevice() const { return copy_ ? *copy_ : shared_->OnDevice(); }

  /// Waits for the work, and gives the target its voxels.
  void Deliver() const;
  /// The same for work that is complete, on any thread.
  void DeliverThrough(Transfer& transfer) const;

 private:
  const ImageTarget& target_;
  Region box_;
  Region inner_;
  std::optional<PageWarmer> warmer_;
  std::optional<HostOperand> shared_;
  std::optional<DeviceImage> copy_;
};

/// The caller's pixels as streams. `role` names them in errors.
ImageSource SourceOf(const ImageView& image, const std::string& role);
ImageTarget TargetOf(const MutableImageView& image, const std::string& role);

/// Throws InvalidArgument if writing `piece` of the output could change what is still to be read.
void RequireApart(const Runtime& runtime, const ImageSource& input, const ImageTarget& output,
                  const Region& piece);

/// Runs a filter whose voxels depend on those within `reach`, on as much at a time as fits. It gets
/// the box that both of its images cover. `extra` is what it allocates itself for a box.
struct LocalFilter {
  std::string name;
  Size3 reach;
  std::function<void(const DeviceImage& input, const DeviceImage& output, const Region& box)> run;
  std::function<Demand(const Region& box)> extra = [](const Region& /*box*/) { return Demand{}; };
};
void RunInPieces(const Device& device, const LocalFilter& filter, const ImageSource& input,
                 const ImageTarget& output);

}  // namespace voxcl
