#pragma once

#include <voxcl/device_image.h>
#include <voxcl/export.h>
#include <voxcl/progress.h>
#include <voxcl/resampler.h>

#include <optional>

namespace voxcl {

/// Each kind is found from the one before it.
enum class TransformKind { kRigid, kAffine, kDeformable };

enum class Metric {
  kLocalCorrelation,  ///< For one modality, whatever its shading and contrast.
  kMind,              ///< MIND-SSC, for two modalities.
  kSquaredDifference  ///< For images with equal intensities.
};

struct RegistrationOptions {
  TransformKind transform = TransformKind::kDeformable;
  Metric metric = Metric::kLocalCorrelation;
  /// Above 1 the field is smoother, and below 1 it follows finer detail. From 0.01 to 100.
  double stiffness = 1;

  /// Where to start, instead of searching. At most one of these two is set.
  std::optional<Affine> initial_transform;
  std::optional<DeviceImage> initial_field;  ///< On any grid. Only for a deformable transform.
  /// Lays the images' centres together first, for headers that say nothing of each other.
  bool align_centres = false;

  /// On any grid. Where a mask is 0, or does not reach, its image counts as absent.
  std::optional<DeviceImage> fixed_mask;
  std::optional<DeviceImage> moving_mask;

  Progress progress;
};

struct RegistrationReport {
  /// The rigid or affine part, from points of the fixed image to points of the moving one.
  Affine linear;
  Affine start;  ///< The same before registration. With an initial field, both are the identity.
  /// Where the images overlap: at the start, and at the end. A mean correlation, at most 1, or for
  /// Metric::kSquaredDifference that mean.
  double similarity_before = 0;
  double similarity_after = 0;
  double overlap = 0;               ///< The share of the fixed grid where both images end up.
  double largest_displacement = 0;  ///< In physical units.
  double folded_share = 0;          ///< Of the field's voxels, from 0 to 1.
};

template <class Field>
struct RegistrationResult {
  /// The whole transform, on the fixed grid: moving(x + field(x)) matches fixed(x). See field.h.
  Field field;
  RegistrationReport report;
};

/// Rigid, affine and deformable registration that takes its settings from the images.
///
/// The images are both 2D or both 3D, and may differ in size, geometry, pixel type and intensity.
/// Results have the same bits on every run on one device. Images that do not overlap, and a
/// constant image, throw InvalidArgument.
class VOXCL_EXPORT Registration {
 public:
  explicit Registration(Device device, RegistrationOptions options = {});

  [[nodiscard]] RegistrationResult<DeviceImage> Run(const DeviceImage& fixed,
                                                    const DeviceImage& moving) const;
  [[nodiscard]] RegistrationResult<Image> Run(const ImageView& fixed,
                                              const ImageView& moving) const;

  /// Throws the OutOfMemory that Run would for such images on the host, before they are read.
  void RequireRoom(const ImageFormat& fixed, const ImageFormat& moving) const;

  /// The OpenCL C source of the registration kernels.
  static const char* GetOpenCLSource();

 private:
  Device device_;
  RegistrationOptions options_;
};

}  // namespace voxcl
