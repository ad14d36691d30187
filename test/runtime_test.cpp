#include <boost/compute/command_queue.hpp>
#include <future>

#include "support.h"

namespace voxcl::test {
namespace {

namespace compute = boost::compute;

std::vector<DeviceInfo> Workstation() {
  const auto make = [](DeviceType type, const char* name, const char* platform, std::size_t units,
                       bool shared) {
    DeviceInfo info{nullptr, type, name, "", platform};
    info.compute_units = units;
    info.clock_mhz = 1500;
    info.shares_host_memory = shared;
    return info;
  };
  return {make(DeviceType::kCpu, "pthread-skylake", "Portable Computing Language", 256, true),
          make(DeviceType::kGpu, "Intel UHD Graphics", "Intel OpenCL", 96, true),
          make(DeviceType::kGpu, "GeForce RTX 3060", "NVIDIA CUDA", 28, false),
          make(DeviceType::kGpu, "GeForce RTX 4070", "NVIDIA CUDA", 46, false)};
}

TEST(DeviceSelection, TakesAnIndexATypeOrAName) {
  const std::map<std::string, std::size_t> expected{{"", 3},       {"gpu", 3},  {"CPU", 0},
                                                    {"1", 1},      {" 2 ", 2},  {"intel", 1},
                                                    {"nvidia", 3}, {"3060", 2}, {"portable", 0}};
  for (const auto& [selector, index] : expected) {
    EXPECT_EQ(SelectDevice(Workstation(), selector), index) << selector;
  }
  EXPECT_EQ(SelectDevice({Workstation()[0]}, ""), 0);
}

TEST(DeviceSelection, NoMatchIsAnErrorThatListsTheDevices) {
  for (const char* selector : {"radeon", "4", "accelerator"}) {
    EXPECT_REFUSED(SelectDevice(Workstation(), selector), DeviceNotFound,
                   "2 = GeForce RTX 3060 (gpu)");
  }
  EXPECT_REFUSED(Device("no such device"), DeviceNotFound, "no such device");
  EXPECT_REFUSED(Device("", {KernelStyle::kAutomatic, {{"typo", 1}}}), InvalidArgument, "typo");
}

TEST(KernelSources, LinkFromOutsideTheLibraryAndCompile) {
  const Device device;
  const std::map<const char*, const char*> kernels{
      {Fdk::GetOpenCLSource(), "WeighLines"},
      {Centroider::GetOpenCLSource(), "FindCentroids"},
      {ImageStatistics::GetOpenCLSource(), "Summarise"},
      {MedianFilter::GetOpenCLSource(), "MedianByNetwork"},
      {Demons::GetOpenCLSource(), "SmoothingPass"},
      {Registration::GetOpenCLSource(), "FindStress"},
      {Rotation::GetOpenCLSource(), "Resample"}};
  for (const auto& [source, name] : kernels) {
    const auto program =
        compute::program::build_with_source(source, compute::context(device.Context()), "-w");
    EXPECT_EQ(program.create_kernel(name).name(), name);
  }
}

/// An application with its own context and queue.
class CallersObjects : public testing::Test {
 protected:
  compute::device raw_device{Device().Info().id};
  compute::context context{raw_device};
  compute::command_queue queue{context, raw_device};
  Device device{queue.get()};
  Image image = RandomImage({ObliqueGrid({21, 13, 9}), PixelType::kUInt16}, 1);
  RotationOptions options{{10, 20, 30}};
};

TEST_F(CallersObjects, OperationsRunInOrderOnTheCallersQueueAndBuffers) {
  PaddedImage padded(image);
  const compute::buffer input(context, padded.bytes.size(), CL_MEM_READ_ONLY);
  const compute::buffer output(context, padded.bytes.size());
  queue.enqueue_write_buffer_async(input, 0, input.size(), padded.bytes.data());
  queue.enqueue_copy_buffer(input, output, 0, 0, input.size());
  Rotation(device, options)
      .Run(DeviceImage(device, padded.format, input.get()),
           DeviceImage(device, padded.format, output.get()));
  queue.enqueue_read_buffer(output, 0, output.size(), padded.bytes.data());
  EXPECT_EQ(padded.bytes, PaddedImage(Rotation(Device(), options).Run(image)).bytes);
  EXPECT_EQ(device.Statistics().peak_memory, 0);
}

TEST_F(CallersObjects, BadBuffersAreRefused) {
  const ImageFormat format = image.Format();
  const auto wrap = [&](const ImageFormat& as, const compute::buffer& buffer) {
    return DeviceImage(device, as, buffer.get());
  };
  const compute::buffer large(context, 4 * format.Bytes());
  EXPECT_REFUSED(wrap(format, compute::buffer(context, format.Bytes() - 1)), InvalidArgument,
                 "has 4913 bytes");
  EXPECT_REFUSED(wrap({format.grid, format.type, 1, 40}, large), InvalidArgument,
                 "row pitch of 40");
  EXPECT_REFUSED(wrap({format.grid, format.type, 1, 43}, large), InvalidArgument,
                 "no whole number");
  EXPECT_REFUSED(wrap({format.grid, format.type, 1, 0, 100}, large), InvalidArgument,
                 "slice pitch");
  EXPECT_REFUSED(wrap(format, compute::buffer(compute::context(raw_device), format.Bytes())),
                 InvalidArgument, "another OpenCL context");
  EXPECT_REFUSED(wrap(format, {}), InvalidArgument, "null");

  const Rotation rotation(device, options);
  const compute::buffer read_only(context, format.Bytes(), CL_MEM_READ_ONLY);
  EXPECT_REFUSED(rotation.Run(wrap(format, large), wrap(format, read_only)), InvalidArgument,
                 "read-only");
  EXPECT_REFUSED(rotation.Run(DeviceImage(Device(), image)), InvalidArgument,
                 "another OpenCL context");
  EXPECT_REFUSED(
      rotation.Run(DeviceImage(Device(compute::command_queue(context, raw_device).get()), image)),
      InvalidArgument, "another queue");
}

TEST_F(CallersObjects, AnOutOfOrderQueueIsRefused) {
  const compute::command_queue unordered(context, raw_device,
                                         CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  EXPECT_REFUSED(Device(unordered.get()), InvalidArgument, "in-order");
}

TEST(Transfers, RoundTripAtSizesAroundTheStagingSlots) {
  const Device device("", {KernelStyle::kAutomatic, {{"zero_copy", 0}, {"staging_kib", 300}}});
  for (const std::size_t bytes : {1, 307199, 307200, 307201, 1228800, 3000001}) {
    const Image image = RandomImage({{{bytes, 1, 1}}, PixelType::kUInt8}, 1);
    EXPECT_TRUE(SameBits(DeviceImage(device, image).Download(), image)) << bytes;
  }
}

TEST(Images, ImpossibleOnesAreRefusedBeforeAnyAllocation) {
  const Device device;
  const auto make = [&](const Grid& grid) { return DeviceImage(device, ImageFormat{grid}); };
  EXPECT_REFUSED(make({{4, 0, 4}}), InvalidArgument, "size");
  EXPECT_REFUSED(make({{4, 4, 4}, {1, -1, 1}}), InvalidArgument, "spacing");
  EXPECT_REFUSED(make({{4, 4, 4}, {1, 1, 1}, {}, {1, 0, 0, 1, 0, 0, 0, 0, 1}}), InvalidArgument,
                 "direction");
  EXPECT_REFUSED(make({{1U << 30U, 1U << 30U, 1U << 30U}}), InvalidArgument, "too large");
  EXPECT_REFUSED(make({{20000, 20000, 20000}}), OutOfMemory, device.Info().name);
  EXPECT_REFUSED(DeviceImage(device, ImageView{{{{4, 4, 4}}}, nullptr}), InvalidArgument, "null");
}

class ProgramCache : public testing::Test {
 protected:
  /// Rotates on a new device, and returns how many programs it compiled and loaded.
  std::pair<std::size_t, std::size_t> Use(const std::filesystem::path& cache) {
    const Device device("", {KernelStyle::kAutomatic, {}, cache});
    for (int call = 0; call < 2; ++call)
      EXPECT_TRUE(SameBits(Rotation(device, options).Run(image), expected));
    return {device.Statistics().programs_compiled, device.Statistics().programs_loaded};
  }

  Scratch scratch;
  RotationOptions options{{10, 20, 30}};
  Image image = RandomImage({{{9, 8, 7}}}, 1);
  Image expected = Rotation(Device(), options).Run(image);
};

TEST_F(ProgramCache, CompilesOnceAndThenLoadsFromDisk) {
  EXPECT_THAT(Use(scratch.Path()), testing::Pair(1, 0));
  EXPECT_THAT(Use(scratch.Path()), testing::Pair(0, 1));
  EXPECT_EQ(scratch.Names().size(), 1);
}

TEST_F(ProgramCache, ADamagedEntryCostsOneCompilation) {
  Use(scratch.Path());
  const std::filesystem::path entry = scratch / scratch.Names().at(0);
  std::string flipped = ReadText(entry);
  flipped[flipped.size() / 2] ^= 1;
  for (const std::string& damaged : {flipped, flipped.substr(0, 100), std::string()}) {
    WriteText(entry, damaged);
    EXPECT_THAT(Use(scratch.Path()), testing::Pair(1, 0));
    EXPECT_THAT(Use(scratch.Path()), testing::Pair(0, 1));
  }
}

TEST_F(ProgramCache, AFolderThatCannotBeWrittenCostsOneCompilation) {
  WriteText(scratch / "file", "");
  EXPECT_THAT(Use(scratch / "file/cache"), testing::Pair(1, 0));
  EXPECT_THAT(Use(""), testing::Pair(1, 0));
}

TEST_F(ProgramCache, ThreadsShareOneDeviceAndOneCompilation) {
  const Device device("", {KernelStyle::kAutomatic, {}, scratch.Path()});
  std::vector<std::future<Image>> results(8);
  for (auto& result : results) {
    result = std::async(std::launch::async, [&] { return Rotation(device, options).Run(image); });
  }
  for (auto& result : results) EXPECT_TRUE(SameBits(result.get(), expected));
  EXPECT_EQ(device.Statistics().programs_compiled, 1);
}

TEST(BuildErrors, NameTheDeviceAndCarryTheLog) {
  // No compiler accepts an array of this length.
  const Device device("", {KernelStyle::kCpu, {{"fdk_columns", std::size_t{1} << 62U}}});
  const Image view = RandomImage({Grid::Centred({8, 8, 1}, {1, 1, 1})}, 1);
  const auto run = [&] { (void)Fdk(device, {{100, 200}}).Run(view, view.GetGrid()); };
  EXPECT_THAT(run, testing::ThrowsMessage<BuildError>(testing::AllOf(
                       testing::HasSubstr(device.Info().name), testing::HasSubstr("error"))));
}

}  // namespace
}  // namespace voxcl::test
