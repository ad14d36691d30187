#pragma once

#include <voxcl/demons.h>
#include <voxcl/registration.h>

#include "core/budget.h"
#include "core/transfer.h"

namespace voxcl {

// What a registration takes at its peak, apart from its inputs. It cannot be cut into pieces.

Demand DemandOf(const Tuning& tuning, const RegistrationOptions& options, const ImageFormat& fixed,
                const ImageFormat& moving);
Demand DemandOf(const Tuning& tuning, const DemonsOptions& options, const ImageFormat& fixed,
                const ImageFormat& moving);

/// The same with the inputs, unless the device can use them in host memory.
template <class Options>
Demand DemandWithInputs(const Runtime& runtime, const Options& options, const ImageFormat& fixed,
                        const ImageFormat& moving) {
  fixed.Validate();
  moving.Validate();
  const std::size_t copies = UsesHostMemory(runtime) ? 0 : 1;
  return DemandOf(runtime.GetTuning(), options, fixed, moving) +
         Demand::Buffers(fixed.Packed().Bytes(), copies) +
         Demand::Buffers(moving.Packed().Bytes(), copies);
}

}  // namespace voxcl
