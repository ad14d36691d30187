#pragma once

#include <itkImageIOBase.h>
#include <voxcl/error.h>

#include <filesystem>

namespace voxcl::itk {

/// ITK's reader or writer for a file, or null if there is none.
::itk::ImageIOBase::Pointer FindImageIO(const std::filesystem::path& path,
                                        ::itk::IOFileModeEnum mode);

/// Makes `io` read or write the whole image.
void SelectWholeImage(::itk::ImageIOBase& io);

/// `action` is "read" or "write".
[[noreturn]] void ThrowFileError(const char* action, const std::filesystem::path& path,
                                 const std::string& cause);

/// Runs ITK calls, and turns their exception into one line that names the file.
template <class Calls>
decltype(auto) OnFile(const char* action, const std::filesystem::path& path, Calls&& calls) {
  try {
    return calls();
  } catch (const ::itk::ExceptionObject& error) {
    ThrowFileError(action, path, error.GetDescription());
  } catch (const InvalidArgument& error) {
    ThrowFileError(action, path, error.what());
  }
}

}  // namespace voxcl::itk
