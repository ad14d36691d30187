#pragma once

#include <cstddef>

#include "core/runtime.h"

namespace voxcl {

// These do nothing unless the thread has an Interruption.

void CheckInterruption();

/// Notes that `steps` of work are in the queue (see launch_steps in tuning.cpp). Once that is much,
/// it waits for the work before, since nothing that is queued can be cancelled.
void StayInterruptible(Runtime& runtime, std::size_t steps);

}  // namespace voxcl
