#include "reconstruction/fft.h"

#include <complex>
#include <ranges>
#include <vector>

#include "core/arithmetic.h"
#include "core/host_memory.h"
#include "core/plain_numbers.h"
#include "core/require.h"

namespace voxcl {

namespace {

bool ChoosesVkFft(const DeviceInfo& device, FftEngine engine) {
  // clFFT aborts the process on a device with smaller work-groups.
  constexpr std::size_t kClFftGroupSize = 64;
  if (engine == FftEngine::kVkFft) return true;
  if (engine == FftEngine::kAutomatic)
    return device.type == DeviceType::kGpu || device.max_group_size < kClFftGroupSize ||
           !HasRoomForBinaries();
  Require(device.max_group_size >= kClFftGroupSize,
          "clFFT needs work-groups of {}, but {} allows {}; choose VkFFT", kClFftGroupSize,
          device.name, device.max_group_size);
  Require(HasRoomForBinaries(), "the computer has too little memory free for clFFT; choose VkFFT");
  return false;
}

}  // namespace

Fft& Fft::Of(Runtime& runtime, FftEngine engine, FftShape shape) {
  return runtime.Keep<Fft>(
      fmt::format("fft {} {} {}", static_cast<int>(engine), shape.length, shape.rows), [&] {
        const PlainNumbers plain;
        std::unique_ptr<Fft> fft = ChoosesVkFft(runtime.Info(), engine) ? MakeVkFft(runtime, shape)
                                                                        : MakeClFft(runtime, shape);
        fft->Verify();
        return fft;
      });
}

void Fft::Check(int status, const char* action) const {
  if (status == 0) return;
  const std::string message =
      fmt::format("{} could not {} for {} rows of length {} on {} (status {})", library_, action,
                  shape_.rows, shape_.length, runtime_.Info().name, status);
  if (MayLackMemory(status)) throw OutOfMemory(message, status);
  throw DeviceError(message, status);
}

FftMemory Fft::Allocate() const {
  FftMemory memory{runtime_.Allocate(shape_.Bytes(), "the FFT's rows")};
  // The FFT always runs on all rows, and leftovers in unused ones could be slow denormals.
  runtime_.FillWithZeros(memory.rows.Memory(), shape_.Bytes());
  if (ScratchBytes() == 0) return memory;
  memory.scratch = runtime_.Allocate(ScratchBytes(), "the FFT's scratch memory");
  runtime_.Touch(memory.scratch.Memory());
  return memory;
}

// An impulse in the last row must become a pure wave, and then the impulse again. With that wave
// as its gains, a convolution must move the impulse twice as far along the row.
void Fft::Verify() {
  using Row = std::vector<std::complex<float>>;
  constexpr double kTolerance = 1e-4;
  constexpr std::size_t kImpulseAt = 3;
  const auto length = static_cast<double>(shape_.length);
  const auto impulse = [](std::size_t at, std::size_t values) {
    Row row(values);
    row[at] = 1;
    return row;
  };
  Row wave(shape_.length);
  for (std::size_t at = 0; at < wave.size(); ++at)
    wave[at] = std::polar(1.0, -2 * kPi * static_cast<double>(at * kImpulseAt) / length);

  const FftMemory own = Allocate();
  const std::size_t row_bytes = shape_.length * sizeof(cl_float2);
  const std::size_t last_row = shape_.Bytes() - row_bytes;
  const auto write = [&](const Buffer& buffer, const Row& row) {
    runtime_.Queue().enqueue_write_buffer(compute::buffer(buffer.Memory()), last_row, row_bytes,
                                          row.data());
  };
  double error = 0;
  const auto expect = [&](Direction direction, const Row& expected, double scale = 1) {
    Transform(own, direction);
    Row row(shape_.length);
    runtime_.Queue().enqueue_read_buffer(compute::buffer(own.rows.Memory()), last_row, row_bytes,
                                         row.data());
    for (const auto& [value, wanted] : std::views::zip(row, expected)) {
      const double miss = std::abs(value / static_cast<float>(scale) - wanted);
      if (!(miss <= kTolerance)) error = miss;
    }
  };

  runtime_.Checked("check the FFT", [&] {
    write(own.rows, impulse(kImpulseAt, shape_.length));
    if (Convolves()) {
      runtime_.FillWithZeros(own.scratch.Memory(), shape_.Bytes());
      write(own.scratch, wave);
      expect(Direction::kForward, impulse(2 * kImpulseAt, shape_.length / 2));
    } else {
      expect(Direction::kForward, wave);
      expect(Direction::kBackward, impulse(kImpulseAt, shape_.length / 2), length);
    }
  });
  if (error == 0) return;
  throw DeviceError(fmt::format("{} gives a wrong transform of length {} on {} (off by {:.2g}); "
                                "choose the other FFT engine",
                                library_, shape_.length, runtime_.Info().name, error),
                    CL_SUCCESS);
}

}  // namespace voxcl
