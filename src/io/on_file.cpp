#include "io/on_file.h"

#include <fmt/format.h>
#include <itkMacro.h>
#include <voxcl/error.h>

#include <boost/algorithm/string/trim_all.hpp>
#include <regex>

namespace voxcl {

void RethrowForFile(const char* action, const std::filesystem::path& path) {
  std::string cause;
  try {
    throw;
  } catch (const itk::ExceptionObject& error) {
    // ITK starts with the class and address of the thrower, and breaks lines.
    static const std::regex noise(R"(\n|(itk::|ITK )ERROR: (\w+\(\w+\): )?)");
    cause = boost::trim_all_copy(std::regex_replace(error.GetDescription(), noise, " "));
  } catch (const InvalidArgument& error) {
    cause = error.what();
  }
  // ITK may list hundreds of types.
  throw FileError(fmt::format("cannot {} {}: {:.600}", action, path.string(), cause));
}

}  // namespace voxcl
