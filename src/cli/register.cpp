#include <voxcl/field.h>
#include <voxcl/itk/image_file.h>
#include <voxcl/itk/transform_file.h>
#include <voxcl/registration.h>

#include <limits>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/preview.h"
#include "core/choices.h"
#include "core/extension.h"
#include "core/require.h"
#include "core/staged_file.h"

namespace voxcl::cli {
namespace {

bool IsLinear(const RegisterCommand& given) {
  return given.options.transform != TransformKind::kDeformable;
}

/// A rigid or affine result always goes to a transform file, by default beside the other results.
RegisterCommand WithTransformFile(RegisterCommand given) {
  if (IsTransformName(given.field)) {
    Require(IsLinear(given) && given.transform_output.empty(),
            "--field takes an image file, such as .nii.gz or .mha, not {}", given.field);
    std::swap(given.field, given.transform_output);
  }
  const std::string& beside = given.field.empty() ? given.output : given.field;
  if (IsLinear(given) && given.transform_output.empty() && !beside.empty()) {
    given.transform_output = WithExtension(beside, ".tfm").string();
    // Only an earlier run's pair of files is replaced without being named.
    Require(!std::filesystem::exists(given.transform_output) || std::filesystem::exists(beside),
            "the transform would overwrite {}; name its file with --write-transform",
            given.transform_output);
  }
  Require(given.transform_output.empty() || IsTransformName(given.transform_output),
          "--write-transform takes a .tfm, .txt, .mat or .h5 file, not {}", given.transform_output);
  return given;
}

void CheckOutputs(const RegisterCommand& given, const DevicePair& images) {
  const Grid& grid = images.fixed.GetGrid();
  if (!given.field.empty()) CheckWritable(given.field, FieldFormat(grid));
  if (!given.inverse.empty()) CheckWritable(given.inverse, FieldFormat(images.moving.GetGrid()));
  if (!given.output.empty()) CheckWritable(given.output, {grid, images.moving.Format().type});
  if (!given.preview.empty()) CheckWritable(given.preview, OverlayFormat(grid));
  if (!given.transform_output.empty()) const StagedFile writable(given.transform_output);
}

RegistrationOptions OptionsFor(const RegisterCommand& given, const DevicePair& images) {
  const Device& device = images.fixed.GetDevice();
  RegistrationOptions options = given.options;
  options.fixed_mask = images.fixed_mask;
  options.moving_mask = images.moving_mask;
  options.progress = ProgressBar("Registering");
  if (!given.initial_field.empty())
    options.initial_field.emplace(device, ReadField(given.initial_field));
  if (given.initial_transform.empty()) return options;
  const std::variant<Affine, Image> initial =
      ReadTransform(given.initial_transform, images.fixed.GetGrid());
  if (const Affine* affine = std::get_if<Affine>(&initial)) {
    options.initial_transform = *affine;
  } else {
    options.initial_field.emplace(device, std::get<Image>(initial));
  }
  return options;
}

Image Overlay(const DevicePair& images, const RegistrationOptions& options, const Affine& start,
              const DeviceImage& field) {
  const Device& device = field.GetDevice();
  const Resampler resampler(device,
                            {Interpolation::kLinear, std::numeric_limits<double>::quiet_NaN()});
  const DeviceImage moved(device, ImageFormat{field.GetGrid()});
  if (options.initial_field) {
    resampler.Warp(images.moving, ResampleField(*options.initial_field, field.GetGrid()), moved);
  } else {
    resampler.Run(images.moving, start, moved);
  }
  const Image before = moved.Download();
  resampler.Warp(images.moving, field, moved);
  return OverlayPreview(images.fixed.Download(), before, moved.Download());
}

void PrintJson(const RegistrationReport& report, const std::string& metric) {
  fmt::print(
      "{{\"metric\": \"{}\", \"similarity_before\": {:.6g}, \"similarity_after\": {:.6g}, "
      "\"overlap_percent\": {:.6g}, \"largest_displacement\": {:.6g}, \"folded_percent\": {:.6g}, "
      "\"matrix\": {}, \"offset\": {}}}\n",
      metric, report.similarity_before, report.similarity_after, 100 * report.overlap,
      report.largest_displacement, 100 * report.folded_share, report.linear.matrix,
      report.linear.offset);
}

void PrintReport(const RegisterCommand& given, const RegistrationReport& report) {
  const std::string metric = WordFor(kMetrics, given.options.metric);
  if (given.json) return PrintJson(report, metric);
  fmt::print(
      "similarity ({}): {:.4g} before, {:.4g} after\noverlap: {:.3g}% of the fixed image\n"
      "largest displacement: {:.4g}\nfolded voxels: {:.2g}%\n",
      metric, report.similarity_before, report.similarity_after, 100 * report.overlap,
      report.largest_displacement, 100 * report.folded_share);
  if (!given.transform_output.empty()) fmt::print("transform: {}\n", given.transform_output);
}

void Register(const RegisterCommand& given) {
  const DevicePair images =
      ReadPair(given, [&](const Device& on, const ImageFormat& fixed, const ImageFormat& moving) {
        Registration(on, given.options).RequireRoom(fixed, moving);
      });
  CheckOutputs(given, images);
  const Device& device = images.fixed.GetDevice();
  const RegistrationOptions options = OptionsFor(given, images);
  Require(!options.initial_field || given.transform_output.empty() || IsLinear(given),
          "--write-transform has nothing to write, since a deformable start replaces the rigid and "
          "affine stages");
  const auto [field, report] = Registration(device, options).Run(images.fixed, images.moving);

  if (!given.transform_output.empty())
    WriteTransform(report.linear, field.GetGrid().dimension, given.transform_output);
  if (!given.field.empty()) WriteImage(field.Download(), given.field);
  if (!given.inverse.empty())
    WriteImage(InvertField(field, images.moving.GetGrid(), report.linear).Download(),
               given.inverse);
  if (!given.output.empty())
    WriteImage(Resampler(device, given.resampling).Warp(images.moving, field).Download(),
               given.output);
  if (!given.preview.empty())
    WriteImage(Overlay(images, options, report.start, field), given.preview);
  PrintReport(given, report);
}

}  // namespace

void RegisterCommand::Run() const {
  const RegisterCommand named = WithTransformFile(*this);
  Require(json || !(field + inverse + transform_output + output + preview).empty(),
          "give --field, -o or --write-transform, or nothing is written");
  RequireApart(
      {{"--field", named.field},
       {"--inverse", inverse},
       {"-o", output},
       {"--preview", preview},
       {transform_output.empty() ? "the transform file, which --write-transform can rename,"
                                 : "--write-transform",
        named.transform_output}},
      {fixed, moving, fixed_mask, moving_mask, initial_field, initial_transform});
  Register(named);
}

}  // namespace voxcl::cli
