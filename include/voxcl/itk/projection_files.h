#pragma once

#include <voxcl/image_stream.h>
#include <voxcl/itk/export.h>
#include <voxcl/scan_geometry.h>

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace voxcl {

enum class FileOrder {
  kNatural,  ///< Runs of digits compare as numbers: 2 comes before 10.
  kText,     ///< Character by character, as rtkfdk sorts.
  kNumeric,  ///< By the number that the key starts with, sign and decimals included.
};

struct FileList {
  std::vector<std::filesystem::path> images;
  std::vector<std::filesystem::path> skipped;  ///< Matches that no reader recognises.
  bool differs_from_text_order = false;
};

/// The files in `folder` whose names contain a match of the regular expression `pattern`. They are
/// sorted by their names, or by the group `submatch` of the match, where 0 is all of it.
VOXCL_ITK_EXPORT FileList FindImages(const std::filesystem::path& folder,
                                     const std::string& pattern,
                                     FileOrder order = FileOrder::kNatural,
                                     std::optional<std::size_t> submatch = {});

/// What is done to views as they are read, in the order of the members.
struct ReadOptions {
  /// Replace what the files say about the detector.
  std::optional<std::array<double, 2>> spacing;
  std::optional<std::array<double, 2>> origin;
  std::optional<std::array<double, 9>> direction;
  bool centre = false;  ///< Puts (0, 0) in the middle, unless `origin` is set.

  std::optional<std::size_t> component;  ///< Needed for pixels with several.
  /// Pixels, pixels and views to drop. With neither, Elekta's files lose 4 pixels at each edge.
  std::optional<Size3> lower_crop;
  std::optional<Size3> upper_crop;
  /// Elekta's files count downwards. This leaves them so.
  bool keep_raw = false;
  /// A pixel takes the median of this neighbourhood if it is more than `median_threshold` standard
  /// deviations from it.
  std::array<std::size_t, 2> median_radius{0, 0};
  double median_threshold = 1;
  std::array<std::size_t, 2> binning{1, 1};

  /// One 2D image with this many rows is a sinogram: each row is a view.
  std::size_t sinogram_views = 0;
};

class StoredViews;

/// The views of one scan, in files of one view or of many.
class VOXCL_ITK_EXPORT ProjectionFiles {
 public:
  /// Reads every header. Throws FileError if the files do not describe one detector, or if one is
  /// seen to be cut short.
  explicit ProjectionFiles(const std::vector<std::filesystem::path>& files,
                           ReadOptions options = {});

  /// The format of all views as one stack.
  [[nodiscard]] const ImageFormat& Format() const { return format_; }

  /// Whether the files are of a kind that holds counts: uint16, or a scanner's own format.
  [[nodiscard]] bool HoldCounts() const { return counts_; }

  /// The geometry in Varian's headers, with 0 for a distance that they lack. Empty for other files.
  [[nodiscard]] const ScanGeometry& HeaderGeometry() const { return header_geometry_; }

  [[nodiscard]] Image Read(std::size_t first_view, std::size_t count) const;

  /// For Fdk::Run, which then reads only the rows that it needs. It holds a copy of this object.
  [[nodiscard]] ImageSource Source() const;

  /// A few views from all over the scan, for EstimateI0 and LooksLikeCounts. Larger views than a
  /// megapixel are thinned to that.
  [[nodiscard]] Image Sample() const;

  /// Gives all views to `take` in order, a few at a time. The next ones are read meanwhile.
  void ForEach(const std::function<void(const ImageView&)>& take) const;

  /// The mean of all views as float32, for flat and dark fields.
  [[nodiscard]] Image Mean() const;

 private:
  void Read(const Region& region, const MutableImageView& pixels) const;

  std::shared_ptr<StoredViews> views_;
  ReadOptions options_;
  ImageFormat stored_;
  ImageFormat format_;
  ScanGeometry header_geometry_;
  bool counts_ = false;
  bool invert_ = false;
};

}  // namespace voxcl
