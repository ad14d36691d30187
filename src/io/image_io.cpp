#include "io/image_io.h"

#include <fmt/format.h>
#include <gdcmTrace.h>
#include <itkImageIOFactory.h>
// Registers the readers and writers that the build names.
#include <itkImageIOFactoryRegisterManager.h>

#include <mutex>
#include <regex>

namespace voxcl::itk {

::itk::ImageIOBase::Pointer FindImageIO(const std::filesystem::path& path,
                                        ::itk::IOFileModeEnum mode) {
  // GDCM would print pages about every scanner's private tags.
  static std::once_flag silenced;
  std::call_once(silenced, gdcm::Trace::WarningOff);
  ::itk::ImageIOBase::Pointer io =
      ::itk::ImageIOFactory::CreateImageIO(path.string().c_str(), mode);
  if (io) io->SetFileName(path.string());
  return io;
}

void SelectWholeImage(::itk::ImageIOBase& io) {
  ::itk::ImageIORegion region(io.GetNumberOfDimensions());
  for (unsigned axis = 0; axis < io.GetNumberOfDimensions(); ++axis) {
    region.SetSize(axis, io.GetDimensions(axis));
  }
  io.SetIORegion(region);
}

void ThrowFileError(const char* action, const std::filesystem::path& path,
                    const std::string& cause) {
  // ITK starts with the class and address of the thrower, and breaks lines.
  static const std::regex noise(R"(\s*\n\s*|(itk::|ITK )ERROR: (\w+\(\w+\): )?)");
  static const std::regex spaces(" +");
  throw FileError(std::regex_replace(
      fmt::format("cannot {} {}: {}", action, path.string(), std::regex_replace(cause, noise, " ")),
      spaces, " "));
}

}  // namespace voxcl::itk
