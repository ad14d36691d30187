#include <voxcl/itk/image_file.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/output.h"
#include "core/require.h"

namespace voxcl::cli {

void RotateCommand::Run() const {
  const Image image = itk::ReadImage(input);
  Require(angles.size() == 3 || (angles.size() == 1 && image.GetGrid().dimension == 2),
          "--angles takes three angles, AX,AY,AZ, or one for a 2D image; {} were given",
          angles.size());
  const Output rotated(output, preview, image.Format());
  RequireDifferentFiles(preview, input, "--preview and the input");
  RotationOptions chosen = options;
  std::copy(angles.rbegin(), angles.rend(), chosen.degrees.rbegin());
  rotated.Write(Rotation(Device(device), chosen).Run(image));
}

}  // namespace voxcl::cli
