#pragma once

#include <voxcl/export.h>

#include <cstdint>
#include <optional>
#include <string>

namespace voxcl {

enum class Swap { kLeftOut, kCounted };

/// What this process can still allocate, by the machine's free memory, its own limits and those of
/// its container. Only Linux is asked; elsewhere there is no limit.
VOXCL_EXPORT std::uint64_t HostMemoryLeft(Swap swap = Swap::kLeftOut);

/// The part of that which devices that work in host memory may plan with.
VOXCL_EXPORT std::uint64_t HostShare();

/// PoCL reserves 256 MiB to hand out a program's binary, and crashes if it cannot.
bool HasRoomForBinaries();

/// The bytes in which pixels pass between a file and a device.
VOXCL_EXPORT std::size_t HostScratchBytes();

/// Such as "12 MiB", for messages.
VOXCL_EXPORT std::string InUnits(std::uint64_t bytes);

/// Reads a size such as "256M" or "1.5 GiB". Units are binary.
VOXCL_EXPORT std::optional<std::uint64_t> ParseBytes(const std::string& text);

}  // namespace voxcl
