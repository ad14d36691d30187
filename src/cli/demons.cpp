#include <voxcl/demons.h>
#include <voxcl/itk/image_file.h>
#include <voxcl/warp.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "core/require.h"

namespace voxcl::cli {

void DemonsCommand::Run() const {
  Require(!field.empty() || !output.empty(), "give --field, -o or both, or nothing is written");
  RequireDifferentFiles(field, output, "--field and -o");
  RequireDifferentFiles(field, fixed, "--field and --fixed");
  RequireDifferentFiles(field, moving, "--field and --moving");
  const Device chosen(device);
  const DeviceImage fixed_image(chosen, itk::ReadImage(fixed));
  const DeviceImage moving_image(chosen, itk::ReadImage(moving));
  const Grid& grid = fixed_image.GetGrid();
  if (!field.empty()) itk::CheckWritable(field, Demons::FieldFormat(grid));
  if (!output.empty()) itk::CheckWritable(output, {grid, moving_image.Format().type});

  const DeviceImage displacements =
      Demons(chosen, {iterations, ProgressBar("Registering")}).Run(fixed_image, moving_image);
  if (!field.empty()) itk::WriteImage(displacements.Download(), field);
  if (!output.empty()) itk::WriteImage(Warp(moving_image, displacements).Download(), output);
}

}  // namespace voxcl::cli
