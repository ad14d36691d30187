#include <CLI/CLI.hpp>
#include <cstdlib>
#include <iostream>
#include <new>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cli/options.h"
#include "cli/ranks.h"
#include "cli/signals.h"

namespace voxcl::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kUsageError = 2;

int Run(int argc, char** argv) {
  CLI::App app(
      "Cone-beam reconstruction, registration, resampling and measuring on any OpenCL device",
      "voxcl");
  app.set_version_flag("--version", VOXCL_VERSION);
  app.require_subcommand(0, 1);
  AddCommands(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    std::cerr << "voxcl: error: " << error.what() << " (see --help)\n";
    return kUsageError;
  }
  if (!app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return kUsageError;
}

}  // namespace
}  // namespace voxcl::cli

int main(int argc, char** argv) {
#ifndef _WIN32
  // PoCL prints a count of the warnings in clFFT's kernels, unless they are turned off.
  setenv("POCL_EXTRA_BUILD_FLAGS", "-w", 0);
#endif
#ifdef __GLIBC__
  // Each thread's own heap would take 64 MiB of a limited address space.
  mallopt(M_ARENA_MAX, 1);
#endif
  voxcl::cli::CleanUpOnSignals();
  int status = voxcl::cli::kFailure;
  try {
    status = voxcl::cli::Run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "voxcl: error: the computer has too little memory for images of this size\n";
  } catch (const std::exception& error) {
    // In one piece, so that the lines of several ranks do not mix.
    std::cerr << std::string("voxcl: error: ") + error.what() + '\n';
  }
  voxcl::cli::ranks::Leave(status);
  return status;
}
