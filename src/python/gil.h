#pragma once

// Calls run without Python's global lock, yet must hear of Ctrl-C and of the interpreter's exit.

#include <nanobind/nanobind.h>

namespace voxcl::python {

/// Throws what Python's signal handlers raise, or SystemExit after EndCalls. It is called without
/// the GIL.
void CheckSignals();

/// Ends the calls of other threads, and waits for them. A daemon thread that is still in a call
/// when the interpreter or the driver goes would abort the process.
void EndCalls();

/// Releases the GIL for a call that EndCalls waits for.
class ReleasedGil {
 public:
  ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil();

 private:
  PyThreadState* state_;
};

}  // namespace voxcl::python
