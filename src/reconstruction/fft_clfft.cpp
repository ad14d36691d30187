#include <clFFT.h>

#include <atomic>
#include <mutex>

#include "reconstruction/fft.h"

namespace voxcl {
namespace {

// Set once clFFT's own statics may be gone, which a device with static storage can outlive.
std::atomic<bool> exiting{false};

/// clFFT's state is global and uncounted. Only tearing it down frees its programs and their
/// contexts, but that frees an application's plans too. So voxcl tears down with its last plan,
/// unless it has seen a plan of anyone else. Those show as gaps in the numbering of plans.
class Library {
 public:
  static Library& Get() {
    static Library library;
    return library;
  }

  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  // Plans that a device still holds at exit would make clFFT print a warning.
  ~Library() {
    exiting = true;
    if (plans_ > 0 && !shared_) clfftTeardown();
  }

  /// Runs `make`, which creates one plan and may throw.
  template <class Make>
  void AddPlan(cl_context context, Make&& make) {
    const std::scoped_lock lock(mutex_);
    ++plans_;
    shared_ = shared_ || TakeNumber(context) != next_number_;
    make();
    next_number_ = TakeNumber(context) + 1;
  }

  void RemovePlan(cl_context context, clfftPlanHandle plan) {
    const std::scoped_lock lock(mutex_);
    if (plan != 0) clfftDestroyPlan(&plan);
    if (--plans_ > 0) return;
    shared_ = shared_ || TakeNumber(context) != next_number_;
    if (shared_) return;
    clfftTeardown();
    next_number_ = 1;
  }

  static clfftStatus SetUp() {
    clfftSetupData data;
    clfftInitSetupData(&data);
    return clfftSetup(&data);
  }

 private:
  // Makes clFFT's statics first, so that they are destroyed after this object.
  Library() { SetUp(); }

  static clfftPlanHandle TakeNumber(cl_context context) {
    const std::size_t length = 2;
    clfftPlanHandle plan = 0;
    if (clfftCreateDefaultPlan(&plan, context, CLFFT_1D, &length) != CLFFT_SUCCESS) return 0;
    const clfftPlanHandle number = plan;
    clfftDestroyPlan(&plan);
    return number;
  }

  std::mutex mutex_;
  std::size_t plans_ = 0;
  clfftPlanHandle next_number_ = 1;
  bool shared_ = false;
};

struct Plan {
  explicit Plan(cl_context context) : context(context) {}
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() {
    if (!exiting) Library::Get().RemovePlan(context, handle);
  }

  cl_context context;
  clfftPlanHandle handle = 0;
};

class ClFft : public Fft {
 public:
  ClFft(Runtime& runtime, FftShape shape) : Fft(runtime, shape, "clFFT"), plan_(runtime.Context()) {
    Library::Get().AddPlan(plan_.context, [&] {
      cl_command_queue queue = runtime.Queue();
      Check(Library::SetUp(), "start");
      Check(clfftCreateDefaultPlan(&plan_.handle, plan_.context, CLFFT_1D, &shape.length),
            "create a plan");
      Check(clfftSetPlanBatchSize(plan_.handle, shape.rows), "set the batch size");
      Check(clfftSetPlanDistance(plan_.handle, shape.length, shape.length), "set the row pitch");
      Check(clfftSetPlanScale(plan_.handle, CLFFT_BACKWARD, 1), "set the scale");
      Check(clfftBakePlan(plan_.handle, 1, &queue, nullptr, nullptr), "compile a plan");
      Check(clfftGetTmpBufSize(plan_.handle, &scratch_bytes_), "size its scratch memory");
    });
  }

  [[nodiscard]] bool ReadsPadding() const override { return true; }

 private:
  [[nodiscard]] std::size_t ScratchBytes() const override { return scratch_bytes_; }
  [[nodiscard]] bool MayLackMemory(int status) const override { return MeansNoMemory(status); }

  void Enqueue(cl_mem rows, cl_mem scratch, Direction direction) override {
    cl_command_queue queue = GetRuntime().Queue();
    Check(clfftEnqueueTransform(plan_.handle,
                                direction == Direction::kForward ? CLFFT_FORWARD : CLFFT_BACKWARD,
                                1, &queue, 0, nullptr, nullptr, &rows, nullptr, scratch),
          "queue a transform");
  }

  Plan plan_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Fft> MakeClFft(Runtime& runtime, FftShape shape) {
  return std::make_unique<ClFft>(runtime, shape);
}

}  // namespace voxcl
