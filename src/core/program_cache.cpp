#include "core/program_cache.h"

#include <fmt/format.h>
#include <voxcl/error.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <vector>

#include "core/host_memory.h"
#include "core/staged_file.h"

namespace voxcl {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kDigestLength = 32;

std::string Digest(const std::string& bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

fs::path DefaultDirectory() {
  if (const char* chosen = std::getenv("VOXCL_CACHE_DIR")) return chosen;
  for (const auto& [variable, below] :
       {std::pair{"XDG_CACHE_HOME", "voxcl"}, std::pair{"LOCALAPPDATA", "voxcl"},
        std::pair{"HOME", ".cache/voxcl"}}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base != '\0') return fs::path(base) / below;
  }
  return {};
}

// Boost.Compute builds and reads binaries for every device of the context, and a caller's context
// may have several. These helpers name the one device instead.
std::string BuildLog(const compute::program& program, cl_device_id device) {
  return program.get_build_info<std::string>(CL_PROGRAM_BUILD_LOG, compute::device(device));
}

std::string BinaryOf(const compute::program& program, cl_device_id device) {
  const auto devices = program.get_info<std::vector<cl_device_id>>(CL_PROGRAM_DEVICES);
  const auto sizes = program.get_info<std::vector<std::size_t>>(CL_PROGRAM_BINARY_SIZES);
  const auto index = std::ranges::find(devices, device) - devices.begin();
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> targets;
  for (std::size_t each = 0; each < sizes.size(); ++each) {
    binaries[each].resize(sizes[each]);
    targets.push_back(binaries[each].data());
  }
  ThrowOnFailure(clGetProgramInfo(program, CL_PROGRAM_BINARIES, targets.size() * sizeof(char*),
                                  static_cast<void*>(targets.data()), nullptr));
  return binaries.at(index);
}

}  // namespace

ProgramCache::ProgramCache(compute::context context, DeviceInfo device,
                           const DeviceOptions& options)
    : context_(std::move(context)),
      device_(std::move(device)),
      directory_(options.cache_directory.value_or(DefaultDirectory())) {}

compute::program ProgramCache::Get(const char* source, const std::string& options) {
  const std::scoped_lock lock(mutex_);
  compute::program& program = programs_[{source, options}];
  if (program.get() == nullptr) program = LoadOrCompile(source, options);
  return program;
}

compute::program ProgramCache::LoadOrCompile(const char* source, const std::string& options) {
  const std::string key =
      Digest(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", device_.platform, device_.name, device_.version,
                         device_.driver, options, source));
  if (auto program = Load(key, options)) {
    ++loaded_;
    return *program;
  }
  compute::program program = Compile(source, options);
  ++compiled_;
  Store(key, program);
  return program;
}

// An entry is the digest of its key and binary, then the binary. Drivers can crash on a damaged
// binary, so they never see one.
std::optional<compute::program> ProgramCache::Load(const std::string& key,
                                                   const std::string& options) const {
  if (directory_.empty()) return std::nullopt;
  std::ostringstream stream;
  stream << std::ifstream(directory_ / key, std::ios::binary).rdbuf();
  const std::string entry = stream.str();
  if (entry.size() <= kDigestLength) return std::nullopt;
  const std::string binary = entry.substr(kDigestLength);
  if (entry.compare(0, kDigestLength, Digest(key + binary)) != 0) return std::nullopt;

  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int status = CL_SUCCESS;
  compute::program program(
      clCreateProgramWithBinary(context_, 1, &device_.id, &size, &bytes, nullptr, &status), false);
  if (status != CL_SUCCESS ||
      clBuildProgram(program, 1, &device_.id, options.c_str(), nullptr, nullptr) != CL_SUCCESS) {
    return std::nullopt;
  }
  return program;
}

compute::program ProgramCache::Compile(const char* source, const std::string& options) const {
  // A compiler that runs out of memory crashes or hangs. Most of this is for starting it.
  constexpr std::uint64_t kCompilerBytes = std::uint64_t{160} << 20U;
  if (compiled_ == 0 && HostMemoryLeft(Swap::kCounted) < kCompilerBytes) {
    throw DeviceError(
        fmt::format("compiling kernels for {} needs {}, but the process has {} left", device_.name,
                    InUnits(kCompilerBytes), InUnits(HostMemoryLeft(Swap::kCounted))),
        CL_OUT_OF_HOST_MEMORY);
  }
  return Checked(device_.name, "compile kernels with " + options, [&] {
    compute::program program = compute::program::create_with_source(source, context_);
    const cl_int status =
        clBuildProgram(program, 1, &device_.id, options.c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
      throw BuildError(fmt::format("could not compile kernels with {} on {}:\n{}", options,
                                   device_.name, BuildLog(program, device_.id)),
                       status);
    }
    ThrowOnFailure(status);
    return program;
  });
}

void ProgramCache::Store(const std::string& key, const compute::program& program) const {
  if (directory_.empty() || !HasRoomForBinaries()) return;
  try {
    fs::create_directories(directory_);
    const std::string binary = BinaryOf(program, device_.id);
    WriteWholeFile(directory_ / key, Digest(key + binary) + binary);
  } catch (const std::exception&) {
    return;  // The next process compiles again.
  }
}

}  // namespace voxcl
