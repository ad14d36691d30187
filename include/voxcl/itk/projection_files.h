#pragma once

#include <voxcl/fdk.h>
#include <voxcl/itk/export.h>

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace voxcl::itk {

enum class FileOrder {
  kNatural,  ///< Runs of digits compare as numbers: 2 comes before 10.
  kText,     ///< Character by character, as rtkfdk sorts.
};

struct FileList {
  std::vector<std::filesystem::path> images;
  std::vector<std::filesystem::path> skipped;  ///< Matches that no reader recognises.
  bool differs_from_text_order = false;
};

/// The files in `folder` whose names contain a match of the regular expression `pattern`.
VOXCL_ITK_EXPORT FileList FindImages(const std::filesystem::path& folder,
                                     const std::string& pattern,
                                     FileOrder order = FileOrder::kNatural);

/// Replaces what the files say about the detector.
struct DetectorOverrides {
  std::optional<std::array<double, 2>> spacing;
  std::optional<std::array<double, 2>> origin;
};

/// The views of one scan, in files of one view or of many.
class VOXCL_ITK_EXPORT ProjectionFiles {
 public:
  /// Reads every header. Throws FileError if the files do not describe one detector.
  explicit ProjectionFiles(std::vector<std::filesystem::path> files,
                           const DetectorOverrides& overrides = {});

  /// The format of all views as one stack.
  [[nodiscard]] const ImageFormat& Format() const { return format_; }

  /// Reads the views in order, a few files at a time, and adds them to `stream`.
  void Feed(FdkStream& stream) const;

 private:
  [[nodiscard]] Image ReadStack(std::size_t first_file, std::size_t end_file) const;

  std::vector<std::filesystem::path> files_;
  std::vector<std::size_t> first_views_{0};  ///< Of each file, and then the total.
  ImageFormat format_;
};

}  // namespace voxcl::itk
