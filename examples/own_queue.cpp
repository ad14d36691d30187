// Uses voxcl inside an application that has its own OpenCL context, queue and buffers.

#include <voxcl/voxcl.h>

#include <array>
#include <iostream>

int main() try {
  cl_device_id id = voxcl::ListDevices().front().id;
  cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, id, 0, nullptr);
  std::array<float, 6> pixels{1, 2, 3, 4, 5, 6};
  cl_mem input =
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof pixels, pixels.data(), nullptr);
  cl_mem output = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof pixels, nullptr, nullptr);

  const voxcl::Device device(queue);
  const voxcl::ImageFormat format{{{3, 2, 1}}, voxcl::PixelType::kFloat32};
  voxcl::Rotation(device, {{0, 0, 180}})
      .Run(voxcl::DeviceImage(device, format, input), voxcl::DeviceImage(device, format, output));

  // The rotation is in the queue, so the application's next command follows it.
  clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof pixels, pixels.data(), 0, nullptr, nullptr);
  for (const float pixel : pixels) std::cout << pixel << ' ';
  std::cout << '\n';

  clReleaseMemObject(input);
  clReleaseMemObject(output);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return pixels == std::array<float, 6>{6, 5, 4, 3, 2, 1} ? 0 : 1;
} catch (const voxcl::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
