#include <mpi.h>

#include <array>
#include <cstdint>
#include <cstdio>

#include "cli/ranks.h"
#include "core/require.h"

// MPI's default for an error is to end the job with a message, so no status is checked.
namespace voxcl::cli::ranks {
namespace {

void Locate(MPI_Comm group, std::size_t& rank, std::size_t& count) {
  int value = 0;
  MPI_Comm_rank(group, &value);
  rank = value;
  MPI_Comm_size(group, &value);
  count = value;
}

}  // namespace

Place Join() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  Require(provided >= MPI_THREAD_SERIALIZED, "this MPI library does not support threads");
  Place place;
  Locate(MPI_COMM_WORLD, place.rank, place.count);
  // Under another library's launcher each process believes that it is alone.
  Require(place.count == Launched(),
          "the launcher belongs to another MPI library than the one voxcl was built with");

  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  Locate(host, place.rank_on_host, place.count_on_host);
  MPI_Comm_free(&host);
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  place.host.assign(name.data(), length);
  return place;
}

void Leave(int status) {
  int joined = 0;
  MPI_Initialized(&joined);
  if (joined == 0) return;
  std::fflush(nullptr);
  if (status != 0) MPI_Abort(MPI_COMM_WORLD, status);
  MPI_Finalize();
}

std::string Broadcast(const std::string& bytes) {
  std::uint64_t length = bytes.size();
  MPI_Bcast(&length, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  std::string shared = bytes;
  shared.resize(length);
  MPI_Bcast(shared.data(), static_cast<int>(length), MPI_BYTE, 0, MPI_COMM_WORLD);
  return shared;
}

// Synchronous, so that rank 0 never has to queue more than it can hold.
void Send(const Message& message) {
  MPI_Ssend(message.bytes.data(), static_cast<int>(message.bytes.size()), MPI_BYTE, 0, message.kind,
            MPI_COMM_WORLD);
}

std::optional<Message> Receive() {
  int waiting = 0;
  MPI_Status status{};
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &waiting, &status);
  if (waiting == 0) return std::nullopt;
  int length = 0;
  MPI_Get_count(&status, MPI_BYTE, &length);
  Message message{status.MPI_TAG, std::string(length, '\0')};
  MPI_Recv(message.bytes.data(), length, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG,
           MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return message;
}

}  // namespace voxcl::cli::ranks
