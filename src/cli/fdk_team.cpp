#include "cli/fdk_team.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <future>
#include <thread>

#include "cli/common.h"
#include "core/arithmetic.h"
#include "core/host_memory.h"
#include "core/regions.h"
#include "core/require.h"

namespace voxcl::cli {
namespace {

// A box is a Region and its voxels. A rank ends with its repairs, and its number and its line.
enum Kind { kBox, kRepairs, kLine };

template <class Value>
std::string BytesOf(const Value* values, std::size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(Value)};
}

template <class Value>
std::vector<Value> ValuesIn(const std::string& bytes, std::size_t most = std::string::npos) {
  std::vector<Value> values(std::min(bytes.size() / sizeof(Value), most));
  std::copy_n(bytes.data(), values.size() * sizeof(Value), reinterpret_cast<char*>(values.data()));
  return values;
}

void SendBox(const Region& region, const ImageView& pixels) {
  constexpr std::size_t kMessageBytes = 8 * kMebibyte;
  InLayers(region, 2, kMessageBytes / pixels.format.Packed().SlicePitch(), [&](const Region& some) {
    const ImageView part = pixels.Part(RelativeTo(region, some));
    ranks::Message message{kBox, BytesOf(&some)};
    message.bytes.resize(sizeof some + part.format.Packed().Bytes());
    CopyPixels(part, {part.format.Packed(), &message.bytes[sizeof some]});
    ranks::Send(message);
  });
}

/// Writes what the other ranks send, until all are done or `stop` is set.
FdkTeam::Outcome Collect(const ImageTarget& file, std::size_t count,
                         const std::atomic<bool>& stop) {
  // MPI's own waiting would keep a core busy.
  constexpr std::chrono::microseconds kPause{500};
  FdkTeam::Outcome outcome{{}, std::vector<std::string>(count)};
  for (std::size_t working = count - 1; working > 0 && !stop;) {
    const std::optional<ranks::Message> message = ranks::Receive();
    if (!message) {
      std::this_thread::sleep_for(kPause);
    } else if (message->kind == kBox) {
      const Region region = ValuesIn<Region>(message->bytes, 1).at(0);
      file.Write(region, {file.Format().Part(region).Packed(), &message->bytes[sizeof region]});
    } else if (message->kind == kRepairs) {
      outcome.report.Merge({{}, 0, ValuesIn<std::uint64_t>(message->bytes)});
    } else {
      outcome.shares.at(ValuesIn<std::size_t>(message->bytes, 1).at(0)) =
          message->bytes.substr(sizeof(std::size_t));
      --working;
    }
  }
  return outcome;
}

std::string Describe(const FdkReport& report, const std::vector<Device>& devices) {
  std::vector<std::string> parts;
  parts.reserve(report.slabs.size());
  for (std::size_t index = 0; index < report.slabs.size(); ++index) {
    parts.push_back(fmt::format("{} slab(s) on {} in {}", report.slabs[index],
                                devices[index].Info().name,
                                InUnits(devices[index].Statistics().peak_memory)));
  }
  return fmt::format("{}; read {}", fmt::join(parts, ", "), InUnits(report.bytes_read));
}

}  // namespace

FdkTeam::FdkTeam() {
  if (ranks::Launched() > 1) place_ = ranks::Join();
  if (!Leads()) Silence();
}

std::vector<Device> FdkTeam::OpenDevices(const DeviceArguments& given) const {
  if (place_.count == 1) return voxcl::OpenDevices(given.selector, given.options);
  const std::vector<DeviceInfo> all = ListDevices();
  const std::vector<std::size_t> offered =
      SelectDevices(all, given.selector.empty() ? "all" : given.selector, Matches::kEvery);
  const std::size_t sharers = DivideUp(place_.count_on_host, offered.size());
  const std::size_t step = given.selector.empty() ? offered.size() : place_.count_on_host;
  std::vector<Device> devices;
  for (std::size_t turn = place_.rank_on_host % offered.size(); turn < offered.size();
       turn += step) {
    const DeviceInfo& device = all[offered[turn]];
    std::uint64_t budget =
        sharers > 1 ? device.global_memory / (sharers + 1) : device.global_memory;
    if (device.shares_host_memory) budget = std::min(budget, HostShare() / place_.count_on_host);
    DeviceOptions options = given.options;
    options.max_memory = std::min(budget, options.max_memory.value_or(budget));
    devices.emplace_back(device, options);
  }
  return devices;
}

void FdkTeam::RequireSameWork(const Scan& scan, const Grid& volume,
                              const std::string& output) const {
  if (place_.count == 1) return;
  const Image view = scan.projections.Read(scan.geometry.size() / 2, 1);
  const std::size_t digest =
      std::hash<std::string>()(BytesOf(view.Data<char>(), view.Format().Bytes()) +
                               BytesOf(scan.geometry.data(), scan.geometry.size()));
  const std::string work = fmt::format("{} {} {} {} {} {}", output, volume.size, volume.spacing,
                                       volume.origin, volume.direction, digest);
  Require(ranks::Broadcast(work) == work,
          "rank {} has another scan, volume or output than rank 0; under mpirun all ranks share "
          "one reconstruction",
          place_.rank);
}

void FdkTeam::ShareCalibration(Scan& scan) const {
  if (place_.count == 1) return;
  scan.geometry =
      ValuesIn<ViewGeometry>(ranks::Broadcast(BytesOf(scan.geometry.data(), scan.geometry.size())));
  std::shared_ptr<const Image>& offsets = scan.correction.offsets;
  const std::string bytes = ranks::Broadcast(
      offsets ? BytesOf(offsets->Data<float>(), offsets->GetGrid().VoxelCount()) : "");
  if (bytes.empty()) return;
  const Grid& stack = scan.projections.Format().grid;
  const auto shared =
      std::make_shared<Image>(ImageFormat{stack.Part(Layers(stack.Whole(), 2, 0, 1))});
  std::memcpy(shared->Data(), bytes.data(), shared->Format().Bytes());
  offsets = shared;
}

// Layers across the rotation axis see the fewest detector rows.
std::optional<Region> FdkTeam::ShareOf(const Grid& volume) const {
  const auto nearer = [](double a, double b) { return std::abs(a) < std::abs(b); };
  const double* along_y = &volume.direction[3];
  std::size_t axis = std::max_element(along_y, along_y + 3, nearer) - along_y;
  if (volume.size[axis] < place_.count)
    axis = std::ranges::max_element(volume.size) - volume.size.begin();
  const std::size_t first = volume.size[axis] * place_.rank / place_.count;
  const std::size_t end = volume.size[axis] * (place_.rank + 1) / place_.count;
  return first < end ? std::optional(Layers(volume.Whole(), axis, first, end - first))
                     : std::nullopt;
}

FdkTeam::Outcome FdkTeam::RunShare(const Fdk& fdk, const std::vector<Device>& devices,
                                   const ImageSource& projections,
                                   const ImageTarget& target) const {
  const std::optional<Region> share = ShareOf(target.GetGrid());
  const std::string name = ranks::Launched() > 0 ? fmt::format("rank {}", place_.rank) : "work";
  if (!share) return {{}, {name + ": no voxels"}};
  const FdkReport report = fdk.Run(projections, target, share);
  const std::string part = place_.count == 1 ? ""
                                             : fmt::format("size {} at {}, on {}; ", share->size,
                                                           share->first, place_.host);
  return {report, {name + ": " + part + Describe(report, devices)}};
}

FdkTeam::Outcome FdkTeam::Reconstruct(const Fdk& fdk, const std::vector<Device>& devices,
                                      const ImageSource& projections, const Grid& volume,
                                      const ImageTarget* file) const {
  if (file == nullptr) {
    Outcome own = RunShare(fdk, devices, projections, ImageTarget({volume}, SendBox));
    ranks::Send({kRepairs, BytesOf(own.report.repairs.data(), own.report.repairs.size())});
    ranks::Send({kLine, BytesOf(&place_.rank) + own.shares.front()});
    return own;
  }
  std::atomic<bool> stop = false;
  std::future<Outcome> others =
      std::async(std::launch::async, [&] { return Collect(*file, place_.count, stop); });
  try {
    const Outcome own = RunShare(fdk, devices, projections, *file);
    Outcome all = others.get();
    all.report.Merge(own.report);
    all.shares.front() = own.shares.front();
    return all;
  } catch (...) {
    stop = true;
    throw;
  }
}

}  // namespace voxcl::cli
