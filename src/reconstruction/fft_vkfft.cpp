#include <clocale>

#include "reconstruction/fft.h"

// VkFFT would switch the whole process's locale, and restore it from memory that the switch frees.
#define setlocale(category, name) static_cast<const char*>(nullptr)
#define VKFFT_BACKEND 3  // OpenCL
#include <vkFFT.h>

namespace voxcl {
namespace {

class VkFft : public Fft {
 public:
  VkFft(Runtime& runtime, FftShape shape, bool convolves)
      : Fft(runtime, shape, "VkFFT"),
        device_(runtime.Info().id),
        context_(runtime.Context()),
        queue_(runtime.Queue()),
        bytes_(shape.Bytes()) {
    VkFFTConfiguration configuration{};
    configuration.device = &device_;
    configuration.context = &context_;
    configuration.bufferSize = &bytes_;
    configuration.userTempBuffer = 1;
    configuration.tempBufferSize = &bytes_;
    configuration.performConvolution = convolves ? 1 : 0;
    configuration.kernelSize = &bytes_;
    configuration.FFTdim = 1;
    configuration.size[0] = shape.length;
    configuration.numberBatches = shape.rows;
    configuration.performZeropadding[0] = 1;
    configuration.fft_zeropad_left[0] = shape.length / 2;
    configuration.fft_zeropad_right[0] = shape.length;
    // Tabulated twiddle factors: the devices' fast sines are too coarse for a ramp filter.
    configuration.useLUT = 1;
    Check(initializeVkFFT(&application_, configuration), "compile a plan");
  }

  ~VkFft() override { deleteVkFFT(&application_); }
  VkFft(const VkFft&) = delete;
  VkFft& operator=(const VkFft&) = delete;

  [[nodiscard]] bool Convolves() const override {
    return application_.configuration.performConvolution != 0;
  }
  [[nodiscard]] bool ReadsPadding() const override { return false; }
  [[nodiscard]] bool TakesOnePass() const {
    return application_.localFFTPlan->numAxisUploads[0] == 1;
  }

 private:
  [[nodiscard]] std::size_t ScratchBytes() const override {
    return Convolves() || !TakesOnePass() ? bytes_ : 0;
  }

  // VkFFT hides the driver's status.
  [[nodiscard]] bool MayLackMemory(int status) const override {
    return status == VKFFT_ERROR_MALLOC_FAILED || status == VKFFT_ERROR_FAILED_TO_ALLOCATE ||
           status == VKFFT_ERROR_FAILED_TO_COPY || status == VKFFT_ERROR_FAILED_TO_LAUNCH_KERNEL;
  }

  void Enqueue(cl_mem rows, cl_mem scratch, Direction direction) override {
    rows_ = rows;
    scratch_ = scratch;
    VkFFTLaunchParams launch{};
    launch.commandQueue = &queue_;
    launch.buffer = &rows_;
    launch.tempBuffer = launch.kernel = &scratch_;
    Check(VkFFTAppend(&application_, direction == Direction::kForward ? -1 : 1, &launch),
          "queue a transform");
  }

  // VkFFT keeps pointers to all of these.
  cl_device_id device_;
  cl_context context_;
  cl_command_queue queue_;
  cl_mem rows_ = nullptr;
  cl_mem scratch_ = nullptr;
  std::uint64_t bytes_;
  VkFFTApplication application_{};
};

}  // namespace

std::unique_ptr<Fft> MakeVkFft(Runtime& runtime, FftShape shape) {
  // Over several passes, a convolution would want its gains in an order of VkFFT's own.
  if (shape.length * sizeof(cl_float2) <= runtime.Info().local_memory) {
    auto convolution = std::make_unique<VkFft>(runtime, shape, true);
    if (convolution->TakesOnePass()) return convolution;
  }
  return std::make_unique<VkFft>(runtime, shape, false);
}

}  // namespace voxcl
