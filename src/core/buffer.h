#pragma once

#include <boost/compute/buffer.hpp>
#include <cstdint>
#include <memory>
#include <utility>

#include "core/checked.h"

namespace voxcl {

/// Device memory, with the claim that counts it in the device's statistics while it lives.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(compute::buffer memory, std::shared_ptr<void> claim = nullptr)
      : memory_(std::move(memory)), claim_(std::move(claim)) {}

  [[nodiscard]] cl_mem Memory() const { return memory_.get(); }

 private:
  compute::buffer memory_;
  std::shared_ptr<void> claim_;
};

}  // namespace voxcl
