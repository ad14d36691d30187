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

/// How many ranks the variables of Open MPI's or MPICH's launcher speak of, or 0. Starting MPI
/// takes a while, and works only once in each rank of a job.
inline std::size_t Launched() {
  const char* count = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (count == nullptr) count = std::getenv("PMI_SIZE");
  return count != nullptr ? std::strtoul(count, nullptr, 0) : 0;
}

/// For a process that is one of several.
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
