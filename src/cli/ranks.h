#pragma once

#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>

/// The processes that mpirun started. ranks_mpi.cpp defines these functions, or ranks_alone.cpp in
/// a build without MPI. One thread at a time may call them.
namespace voxcl::cli::ranks {

struct Place {
  std::size_t rank = 0;
  std::size_t count = 1;
  std::size_t rank_on_host = 0;
  std::size_t count_on_host = 1;
  std::string host;
};

/// By the variables of Open MPI's and MPICH's launchers, since starting MPI takes a while.
inline bool WereLaunched() {
  const char* others = std::getenv("PMI_SIZE");
  return std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr ||
         (others != nullptr && std::string(others) != "1");
}

/// For a process that was launched so.
Place Join();

/// If the process has joined: waits for the others, or on failure ends them all.
void Leave(int status);

/// Gives rank 0's bytes to all.
std::string Broadcast(const std::string& bytes);

struct Message {
  int kind;
  std::string bytes;
};

/// Each rank's messages reach rank 0 in order.
void Send(const Message& message);
/// Does not wait.
std::optional<Message> Receive();

}  // namespace voxcl::cli::ranks
