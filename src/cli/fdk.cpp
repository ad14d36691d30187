#include <voxcl/itk/image_file.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "core/require.h"

namespace voxcl::cli {
namespace {

itk::ProjectionFiles OpenProjections(const FdkCommand& command) {
  const itk::FileList list = itk::FindImages(command.folder, command.pattern, command.order);
  if (!list.skipped.empty()) {
    Note(fmt::format("skipped {} matching file(s) that are not images, such as {}",
                     list.skipped.size(), list.skipped.front().filename().string()));
  }
  if (list.differs_from_text_order) {
    Note(
        "the files are in natural order (2 before 10), which differs here from rtkfdk's text "
        "order; --sort text gives that");
  }
  for (const std::filesystem::path& file : list.images) {
    RequireDifferentFiles(command.output, file.string(), "-o and -r");
  }
  itk::DetectorOverrides overrides;
  if (!command.new_spacing.empty()) overrides.spacing = Filled<2>(command.new_spacing);
  if (!command.new_origin.empty()) overrides.origin = Filled<2>(command.new_origin);
  return itk::ProjectionFiles(list.images, overrides);
}

}  // namespace

void FdkCommand::Run() const {
  ImageFormat format{Grid::Centred(Filled<3>(size), Filled<3>(spacing))};
  std::copy(origin.begin(), origin.end(), format.grid.origin.begin());
  format.Validate();
  const ScanGeometry scan = ReadGeometry(geometry);
  const itk::ProjectionFiles projections = OpenProjections(*this);
  const std::size_t views = projections.Format().grid.size[2];
  Require(views == scan.size(), "{} has {} views, but the files that match \"{}\" hold {}",
          geometry, scan.size(), pattern, views);
  itk::CheckWritable(output, format);

  const Device chosen(device);
  const DeviceImage volume(chosen, format);
  FdkOptions reporting = options;
  reporting.progress = ProgressBar("Reconstructing");
  FdkStream stream(Fdk(chosen, scan, reporting), projections.Format(), volume);
  projections.Feed(stream);
  stream.Finish();
  itk::WriteImage(volume.Download(), output);
}

}  // namespace voxcl::cli
