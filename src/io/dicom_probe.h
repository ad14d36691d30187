#pragma once

#include <filesystem>

namespace voxcl {

enum class DicomKind {
  kNotDicom,
  kOther,  ///< A report, a structure set or a DICOMDIR.
  kImage,
  kCutShort,  ///< It ends before its pixels begin.
};

/// Looks at a file without GDCM, which aborts the process on a header that is cut short.
DicomKind ProbeDicom(const std::filesystem::path& path);

}  // namespace voxcl
