#include <voxcl/itk/image_file.h>

#include "cli/commands.h"
#include "core/require.h"

namespace voxcl::cli {

void RotateCommand::Run() const {
  const Image image = itk::ReadImage(input);
  Require(angles.size() == 3 || (angles.size() == 1 && image.GetGrid().dimension == 2),
          "--angles takes three angles, AX,AY,AZ, or one for a 2D image; {} were given",
          angles.size());
  itk::CheckWritable(output, image.Format());
  RotationOptions chosen = options;
  std::copy(angles.rbegin(), angles.rend(), chosen.degrees.rbegin());
  itk::WriteImage(Rotation(Device(device), chosen).Run(image), output);
}

}  // namespace voxcl::cli
