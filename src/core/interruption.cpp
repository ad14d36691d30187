#include "core/interruption.h"

#include <voxcl/progress.h>

#include <utility>

#include "core/require.h"

namespace voxcl {

struct Interruption::State {
  std::function<void()> check;
  State* outer;
  std::size_t steps = 0;  ///< Queued since the mark.
  compute::event mark{};
};

namespace {

thread_local Interruption::State* innermost = nullptr;

}  // namespace

Interruption::Interruption(std::function<void()> check)
    : state_(std::make_unique<State>(State{std::move(check), innermost})) {
  Require(state_->check != nullptr, "an interruption needs a function to call");
  innermost = state_.get();
}

Interruption::~Interruption() { innermost = state_->outer; }

void CheckInterruption() {
  if (innermost != nullptr) innermost->check();
}

void StayInterruptible(Runtime& runtime, std::size_t steps) {
  constexpr std::size_t kMarksPerLongestLaunch = 4;
  if (innermost == nullptr) return;
  innermost->steps += steps * kMarksPerLongestLaunch;
  if (innermost->steps < runtime.GetTuning().launch_steps * runtime.Info().compute_units) return;
  innermost->steps = 0;
  runtime.Wait(std::exchange(innermost->mark, runtime.Mark()));
  CheckInterruption();
}

}  // namespace voxcl
