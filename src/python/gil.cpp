#include "python/gil.h"

#include <atomic>
#include <chrono>
#include <thread>

namespace voxcl::python {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

std::atomic<int> running_calls = 0;
std::thread::id exiting_thread;  // The GIL guards this.

void ThrowIfExiting() {
  if (exiting_thread == std::thread::id() || exiting_thread == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nanobind::python_error();
}

}  // namespace

void CheckSignals() {
  // Taking the GIL from a busy thread costs 5 ms, so this seldom does.
  constexpr auto kPause = 200ms;
  thread_local Clock::time_point last = Clock::now();
  if (Clock::now() - last < kPause) return;
  last = Clock::now();
  const nanobind::gil_scoped_acquire gil;
  ThrowIfExiting();
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
}

void EndCalls() {
  // This outlasts compiling a kernel, but not a progress callback that never returns.
  const auto deadline = Clock::now() + 30s;
  exiting_thread = std::this_thread::get_id();
  const nanobind::gil_scoped_release release;
  while (running_calls > 0 && Clock::now() < deadline) std::this_thread::sleep_for(1ms);
}

ReleasedGil::ReleasedGil() {
  ThrowIfExiting();
  ++running_calls;
  state_ = PyEval_SaveThread();
}

ReleasedGil::~ReleasedGil() {
  PyEval_RestoreThread(state_);
  --running_calls;
}

}  // namespace voxcl::python
