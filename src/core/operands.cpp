#include "core/operands.h"

#include <cstdint>

#include "core/require.h"
#include "core/runtime.h"
#include "core/transfer.h"

namespace voxcl {
namespace {

/// The bytes that an image occupies: in host memory if it has a host pointer, else in the buffer
/// that it is a part of.
struct Extent {
  cl_mem owner;
  std::uintptr_t begin;
  std::uintptr_t end;
};

Extent ExtentOf(const DeviceImage& image) {
  const compute::buffer buffer(image.Memory());
  const std::size_t bytes = image.Format().Bytes();
  if ((buffer.get_memory_flags() & CL_MEM_USE_HOST_PTR) != 0) {
    const auto address = reinterpret_cast<std::uintptr_t>(buffer.get_host_ptr());
    return {nullptr, address, address + bytes};
  }
  auto* parent = buffer.get_info<cl_mem>(CL_MEM_ASSOCIATED_MEMOBJECT);
  const auto offset = buffer.get_info<std::size_t>(CL_MEM_OFFSET);
  return {parent != nullptr ? parent : buffer.get(), offset, offset + bytes};
}

bool Overlap(const Extent& a, const Extent& b) {
  return a.owner == b.owner && a.begin < b.end && b.begin < a.end;
}

cl_mem_flags FlagsInContext(const Device& device, const DeviceImage& image,
                            const std::string& role) {
  Require(image.GetDevice().Context() == device.Context(),
          "{} belongs to another OpenCL context than the one this operation uses on {}", role,
          device.Info().name);
  Require(image.GetDevice().Queue() == device.Queue(),
          "{} belongs to another queue than this operation, so their work would not be ordered; "
          "wrap its buffer with this operation's device",
          role);
  return device.GetRuntime().Checked(
      "inspect " + role, [&] { return compute::buffer(image.Memory()).get_memory_flags(); });
}

DeviceImage Share(const Device& device, const ImageFormat& format, void* data, cl_mem_flags access,
                  const std::string& role) {
  const Runtime& runtime = device.GetRuntime();
  runtime.RequireAllocatable(format.Bytes(), role);
  const compute::buffer buffer = runtime.Checked("share " + role, [&] {
    return compute::buffer(runtime.Context(), format.Bytes(), access | CL_MEM_USE_HOST_PTR, data);
  });
  return {device, format, buffer.get()};
}

DeviceImage BindInput(const Device& device, const ImageView& input, const std::string& role) {
  RequireHostImage(input.format, input.data, role);
  if (!UsesHostMemory(device.GetRuntime())) return {device, input};
  return Share(device, input.format, const_cast<void*>(input.data), CL_MEM_READ_ONLY, role);
}

DeviceImage BindOutput(const Device& device, const MutableImageView& output,
                       const std::string& role) {
  RequireHostImage(output.format, output.data, role);
  if (!UsesHostMemory(device.GetRuntime())) return {device, output.format.Packed()};
  return Share(device, output.format, output.data, CL_MEM_READ_WRITE, role);
}

}  // namespace

void RequireSameDimension(const Grid& first, const std::string& first_role, const Grid& second,
                          const std::string& second_role) {
  Require(first.dimension == second.dimension, "{} is {}D, but {} is {}D", first_role,
          first.dimension, second_role, second.dimension);
}

void RequireHostImage(const ImageFormat& format, const void* data, const std::string& role) {
  format.Validate();
  Require(data != nullptr, "{} has a null pointer for its pixels", role);
  Require(reinterpret_cast<std::uintptr_t>(data) % SizeOf(format.type) == 0,
          "the pixels of {} are not aligned for {}", role, Name(format.type));
}

void RequireShape(const ImageFormat& format, const ImageFormat& expected, const std::string& role) {
  Require(format.grid.size == expected.grid.size && format.type == expected.type &&
              format.components == expected.components,
          "{} has size {} with {} x {} pixels, but must have size {} with {} x {} pixels", role,
          format.grid.size, format.components, Name(format.type), expected.grid.size,
          expected.components, Name(expected.type));
}

void RequireComponents(const ImageFormat& format, const std::string& role, std::size_t components) {
  Require(format.components == components, "{} has {} components a pixel, but needs {}", role,
          format.components, components);
}

void RequireInput(const Device& device, const DeviceImage& image, const std::string& role,
                  std::size_t components) {
  RequireComponents(image.Format(), role, components);
  Require((FlagsInContext(device, image, role) & CL_MEM_WRITE_ONLY) == 0,
          "{} is in a write-only buffer", role);
}

void RequireOutput(const Device& device, const DeviceImage& image, const ImageFormat& expected,
                   const std::string& role, std::initializer_list<const DeviceImage*> inputs) {
  RequireShape(image.Format(), expected, role);
  Require((FlagsInContext(device, image, role) & CL_MEM_READ_ONLY) == 0,
          "{} is in a read-only buffer", role);
  device.GetRuntime().Checked("inspect " + role, [&] {
    for (const DeviceImage* input : inputs) {
      Require(!Overlap(ExtentOf(image), ExtentOf(*input)),
              "{} overlaps an input, and the operation cannot run in place", role);
    }
  });
}

HostOperand::HostOperand(const Device& device, const ImageView& input, const std::string& role)
    : image_(BindInput(device, input, role)) {}

HostOperand::HostOperand(const Device& device, const MutableImageView& output,
                         const std::string& role)
    : image_(BindOutput(device, output, role)), output_(output) {}

HostOperand::~HostOperand() {
  if (UsesHostMemory(image_.GetDevice().GetRuntime())) clFinish(image_.GetDevice().Queue());
}

void HostOperand::Deliver() const {
  Runtime& runtime = image_.GetDevice().GetRuntime();
  if (!UsesHostMemory(runtime)) return image_.Download(output_);
  // A driver may have worked on a copy after all. Mapping brings that back.
  runtime.Checked("read back shared pixels", [&] {
    const compute::buffer buffer(image_.Memory());
    void* mapped = runtime.Queue().enqueue_map_buffer(buffer, CL_MAP_READ, 0, buffer.size());
    runtime.Queue().enqueue_unmap_buffer(buffer, mapped);
  });
  runtime.Finish();
}

}  // namespace voxcl
