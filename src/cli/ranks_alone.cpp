#include <voxcl/error.h>

#include "cli/ranks.h"

namespace voxcl::cli::ranks {
namespace {

[[noreturn]] void Refuse() {
  throw InvalidArgument(
      "this voxcl was built without MPI, so under mpirun every rank would do all of the work. "
      "Install Open MPI and build it again, or run it alone");
}

}  // namespace

Place Join() { Refuse(); }

void Leave(int /*status*/) {}

std::string Broadcast(const std::string& /*bytes*/) { Refuse(); }

void Send(const Message& /*message*/) { Refuse(); }

std::optional<Message> Receive() { Refuse(); }

}  // namespace voxcl::cli::ranks
