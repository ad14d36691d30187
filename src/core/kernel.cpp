#include "core/kernel.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/arithmetic.h"

namespace voxcl {

KernelLayout LayoutOf(const ImageFormat& format) {
  const Size3& size = format.grid.size;
  return {{{Int(size[0]), Int(size[1]), Int(size[2]), 0}},
          static_cast<cl_long>(format.RowPitch() / SizeOf(format.type)),
          static_cast<cl_long>(format.SlicePitch() / SizeOf(format.type))};
}

Size3 FitGroup(Size3 group, const DeviceInfo& device, std::size_t limit) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    while (group[axis] > device.max_group_shape[axis]) group[axis] /= 2;
  }
  while (ItemsIn(group) > std::clamp<std::size_t>(limit, 1, device.max_group_size)) {
    *std::ranges::max_element(std::views::reverse(group)) /= 2;
  }
  return group;
}

Kernel::Kernel(Runtime& runtime, const char* source, const BuildOptions& options, std::string name,
               const Size3& group)
    : Kernel(runtime, runtime.Programs().Get(source, options.Text()), std::move(name), group) {}

Kernel::Kernel(Runtime& runtime, compute::program program, std::string name, const Size3& group)
    : runtime_(&runtime), program_(std::move(program)), name_(std::move(name)) {
  runtime.Checked("create the kernel " + name_, [&] {
    const DeviceInfo& info = runtime.Info();
    const compute::device device(info.id);
    kernel_ = compute::kernel(program_, name_);
    group_ = FitGroup(group, info,
                      kernel_.get_work_group_info<std::size_t>(device, CL_KERNEL_WORK_GROUP_SIZE));
    local_memory_fits_ = kernel_.get_work_group_info<cl_ulong>(device, CL_KERNEL_LOCAL_MEM_SIZE) <=
                         info.local_memory;
  });
}

Kernel Kernel::Tiled(Runtime& runtime, const char* source, const BuildOptions& options,
                     const std::string& name, const Size3& group) {
  // What a kernel allows is known only once it is compiled, and it depends on the shape.
  for (std::size_t limit = ItemsIn(group);;) {
    const Size3 shape = FitGroup(group, runtime.Info(), limit);
    BuildOptions shaped = options;
    shaped.Define("GROUP_X", shape[0]).Define("GROUP_Y", shape[1]).Define("GROUP_Z", shape[2]);
    Kernel kernel(runtime, source, shaped, name, shape);
    if ((kernel.group_ == shape && kernel.local_memory_fits_) || ItemsIn(shape) == 1) return kernel;
    limit = std::min(ItemsIn(kernel.group_), ItemsIn(shape) / 2);
  }
}

void Kernel::SetArgument(cl_uint index, std::size_t bytes, const void* value) {
  const cl_int status = clSetKernelArg(kernel_, index, bytes, value);
  if (status == CL_SUCCESS) return;
  ThrowDeviceError(runtime_->Info().name,
                   fmt::format("set argument {} ({} bytes) of {}", index, bytes, name_), status);
}

void Kernel::Enqueue(const Size3& items) {
  CheckInterruption();
  const Size3 global = InWholeGroups(items, group_);
  const cl_int status = clEnqueueNDRangeKernel(runtime_->Queue(), kernel_, 3, nullptr,
                                               global.data(), group_.data(), 0, nullptr, nullptr);
  if (status == CL_SUCCESS) return;
  ThrowDeviceError(
      runtime_->Info().name,
      fmt::format("launch {} with {} work-items in groups of {}", name_, global, group_), status);
}

}  // namespace voxcl
