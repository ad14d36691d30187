#pragma once

#include <string>

#include "support.h"

namespace voxcl::test {

struct Outcome {
  int status;
  std::string out;
  std::string error;
};

/// Runs the voxcl program in a scratch folder.
class CommandLine : public testing::Test {
 protected:
  /// `prefix` is shell text before the program's name, such as settings of the environment.
  Outcome Voxcl(const std::string& arguments, const std::string& prefix = "");

  Outcome Succeeds(const std::string& arguments, const std::string& prefix = "");
  void Fails(const std::string& arguments, const std::string& message,
             const std::string& prefix = "");
  [[nodiscard]] Image Read(const std::string& name) const;

  Scratch scratch;
};

/// The path as one word of a shell command.
std::string Quoted(const std::filesystem::path& path);

}  // namespace voxcl::test
