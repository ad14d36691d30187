#include <voxcl/demons.h>
#include <voxcl/itk/image_file.h>
#include <voxcl/warp.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/output.h"
#include "core/require.h"

namespace voxcl::cli {

void DemonsCommand::Run() const {
  Require(!(field + output + preview).empty(),
          "give --field, -o or --preview, or nothing is written");
  RequireDifferentFiles(field, output, "--field and -o");
  for (const std::string& input : {fixed, moving}) {
    RequireDifferentFiles(field, input, "--field and an input");
    RequireDifferentFiles(preview, input, "--preview and an input");
  }
  const Device chosen(device);
  const DeviceImage fixed_image(chosen, itk::ReadImage(fixed));
  const DeviceImage moving_image(chosen, itk::ReadImage(moving));
  const Grid& grid = fixed_image.GetGrid();
  if (!field.empty()) itk::CheckWritable(field, Demons::FieldFormat(grid));
  const Output warped(output, preview, {grid, moving_image.Format().type});

  const DeviceImage displacements =
      Demons(chosen, {iterations, ProgressBar("Registering")}).Run(fixed_image, moving_image);
  if (!field.empty()) itk::WriteImage(displacements.Download(), field);
  if (!output.empty() || !preview.empty())
    warped.Write(Warp(moving_image, displacements).Download());
}

}  // namespace voxcl::cli
