#include "reconstruction/fft.h"

#include <complex>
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

// An impulse in the last row must become a pure wave, and then the impulse again.
void Fft::Verify() {
  constexpr double kTolerance = 1e-4;
  constexpr std::size_t kImpulseAt = 3;
  const auto length = static_cast<double>(shape_.length);
  const FftMemory own = Allocate();
  const compute::buffer memory(own.rows.Memory());
  std::vector<std::complex<float>> row(shape_.length);
  const std::size_t row_bytes = row.size() * sizeof(row[0]);
  const std::size_t last_row = shape_.Bytes() - row_bytes;
  double error = 0;
  const auto compare = [&](Direction direction, std::size_t count, const auto& expected) {
    Transform(own, direction);
    runtime_.Queue().enqueue_read_buffer(memory, last_row, row_bytes, row.data());
    for (std::size_t at = 0; at < count; ++at) {
      const double miss = std::abs(expected(at, std::complex<double>(row[at])));
      if (!(miss <= kTolerance)) error = miss;
    }
  };

  row[kImpulseAt] = 1;
  runtime_.Checked("check the FFT", [&] {
    runtime_.Queue().enqueue_write_buffer(memory, last_row, row_bytes, row.data());
    compare(Direction::kForward, shape_.length, [&](std::size_t at, std::complex<double> value) {
      return value - std::polar(1.0, -2 * kPi * static_cast<double>(at * kImpulseAt) / length);
    });
    compare(Direction::kBackward, shape_.length / 2,
            [&](std::size_t at, std::complex<double> value) {
              return value / length - (at == kImpulseAt ? 1.0 : 0.0);
            });
  });
  if (error == 0) return;
  throw DeviceError(fmt::format("{} gives a wrong transform of length {} on {} (off by {:.2g}); "
                                "choose the other FFT engine",
                                library_, shape_.length, runtime_.Info().name, error),
                    CL_SUCCESS);
}

}  // namespace voxcl
