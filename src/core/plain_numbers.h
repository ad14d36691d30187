#pragma once

#include <voxcl/export.h>

#include <clocale>
#include <string>

namespace voxcl {

/// While one lives, its thread reads and writes numbers with a decimal point and no grouping,
/// whatever locale the program has set. ITK, clFFT and VkFFT all count on that.
class VOXCL_EXPORT PlainNumbers {
 public:
  PlainNumbers();
  ~PlainNumbers();
  PlainNumbers(const PlainNumbers&) = delete;
  PlainNumbers& operator=(const PlainNumbers&) = delete;

 private:
#ifdef _WIN32
  int previous_mode_;
  std::string previous_;
#else
  locale_t previous_;
#endif
};

}  // namespace voxcl
