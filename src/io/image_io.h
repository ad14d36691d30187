#pragma once

#include <itkImageIOBase.h>
#include <voxcl/error.h>
#include <voxcl/image.h>

#include <filesystem>
#include <optional>

namespace voxcl {

/// ITK's reader or writer for a file, or null if there is none.
itk::ImageIOBase::Pointer FindImageIO(const std::filesystem::path& path, itk::IOFileModeEnum mode);

// From a header that has been read.
PixelType TypeOf(const itk::ImageIOBase& io);
std::size_t VolumesIn(const itk::ImageIOBase& io);
ImageFormat FormatOf(const itk::ImageIOBase& io, std::optional<std::size_t> volume = {});

/// Makes `io` read or write the whole image.
void SelectWholeImage(itk::ImageIOBase& io);

/// `action` is "read" or "write".
[[noreturn]] void ThrowFileError(const char* action, const std::filesystem::path& path,
                                 const std::string& cause);

/// Runs ITK calls, and turns their exception into one line that names the file.
template <class Calls>
decltype(auto) OnFile(const char* action, const std::filesystem::path& path, Calls&& calls) {
  try {
    return calls();
  } catch (const itk::ExceptionObject& error) {
    ThrowFileError(action, path, error.GetDescription());
  } catch (const InvalidArgument& error) {
    ThrowFileError(action, path, error.what());
  }
}

}  // namespace voxcl
