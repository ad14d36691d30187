#include "command_line.h"

#include <sys/wait.h>
#include <voxcl/itk/image_file.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>

namespace voxcl::test {

namespace {

// The Khronos loader cuts this variable short in place, so children need it as it was at the start.
const std::string driver_list = [] {
  const char* drivers = std::getenv("OCL_ICD_FILENAMES");
  return drivers != nullptr ? "export OCL_ICD_FILENAMES=" + Quoted(drivers) + "; " : "";
}();

}  // namespace

std::string Quoted(const std::filesystem::path& path) {
  return "'" + boost::replace_all_copy(path.string(), "'", R"('\'')") + "'";
}

Outcome CommandLine::Voxcl(const std::string& arguments, const std::string& prefix) {
  const Scratch streams;
  const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("voxcl");
  const std::string command = driver_list + "cd " + Quoted(scratch.Path()) + " && " + prefix + " " +
                              Quoted(program) + " " + arguments + " >" + Quoted(streams / "out") +
                              " 2>" + Quoted(streams / "error");
  const int status = std::system(command.c_str());
  return {WEXITSTATUS(status), ReadText(streams / "out"), ReadText(streams / "error")};
}

Outcome CommandLine::Succeeds(const std::string& arguments, const std::string& prefix) {
  Outcome outcome = Voxcl(arguments, prefix);
  EXPECT_EQ(outcome.status, 0) << arguments << "\n" << outcome.error;
  return outcome;
}

void CommandLine::Fails(const std::string& arguments, const std::string& message,
                        const std::string& prefix) {
  const Outcome outcome = Voxcl(arguments, prefix);
  EXPECT_THAT(outcome.status, testing::AnyOf(1, 2)) << arguments;
  EXPECT_THAT(outcome.error, testing::StartsWith("voxcl: error: ")) << arguments;
  EXPECT_THAT(outcome.error, testing::HasSubstr(message)) << arguments;
  EXPECT_EQ(std::ranges::count(outcome.error, '\n'), 1) << outcome.error;
}

Image CommandLine::Read(const std::string& name) const { return ReadImage(scratch / name); }

}  // namespace voxcl::test
