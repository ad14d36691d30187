#include "cli/open_scan.h"

#include <voxcl/itk/image_file.h>
#include <voxcl/scan_survey.h>

#include <regex>

#include "cli/common.h"
#include "core/extension.h"
#include "core/require.h"

namespace voxcl::cli {
namespace fs = std::filesystem;
namespace {

std::string VendorPattern(const fs::path& folder) {
  constexpr const char* kPattern = R"(\.([xX][iI][mM]|[hH]([nN][dD]|[iI][sS]))$)";
  const std::regex expression(kPattern);
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (std::regex_search(entry.path().string(), expression)) return kPattern;
  }
  Require<FileError>(!error, "cannot list the folder {}: {}", folder.string(), error.message());
  throw InvalidArgument(fmt::format(
      "found no scanner's files in {}; say which files are the projections (-r)", folder.string()));
}

bool IsNikonFile(const fs::path& file) { return Extension(file) == ".xtekct"; }

/// What -g names, or else the folder's one .xtekct, unless options describe the scan.
fs::path GeometryFile(const ScanArguments& arguments) {
  if (!arguments.geometry.empty() || arguments.description.sdd) return arguments.geometry;
  std::vector<fs::path> found;
  std::error_code unlisted;
  for (const auto& entry : fs::directory_iterator(arguments.folder, unlisted)) {
    if (IsNikonFile(entry.path())) found.push_back(entry.path());
  }
  Require(found.size() <= 1, "{} has several .xtekct files; name one with -g", arguments.folder);
  return found.empty() ? "" : found.front();
}

FileList FindProjections(const ScanArguments& arguments, const fs::path& geometry_file,
                         const std::optional<NikonScan>& nikon) {
  Require(!arguments.folder.empty() || nikon, "give the folder with the projections (-p)");
  const fs::path folder = arguments.folder.empty() ? fs::absolute(geometry_file).parent_path()
                                                   : fs::path(arguments.folder);
  std::string pattern = arguments.pattern;
  if (pattern.empty()) pattern = nikon ? nikon->pattern : VendorPattern(folder);
  const bool numeric = arguments.order == FileOrder::kNumeric;
  FileList list = FindImages(folder, pattern, arguments.order,
                             numeric ? arguments.submatch.value_or(0) : arguments.submatch);
  if (!list.skipped.empty()) {
    Note(fmt::format("skipped {} matching file(s) that are not images, such as {}",
                     list.skipped.size(), list.skipped.front().filename().string()));
  }
  if (list.differs_from_text_order && !numeric) {
    Note(
        "the files are in natural order (2 before 10), which differs here from rtkfdk's text "
        "order; --sort text gives that");
  }
  return list;
}

ReadOptions ReadOptionsOf(const ScanArguments& arguments, const std::optional<NikonScan>& nikon) {
  ReadOptions options = arguments.read;
  if (nikon) options.spacing = nikon->pixel_size;
  if (!arguments.pixel_size.empty()) options.spacing = Filled<2>(arguments.pixel_size);
  if (!arguments.new_spacing.empty()) options.spacing = Filled<2>(arguments.new_spacing);
  if (!arguments.new_origin.empty()) options.origin = Filled<2>(arguments.new_origin);
  if (!arguments.new_direction.empty()) options.direction = Filled<9>(arguments.new_direction);
  options.centre = nikon || arguments.geometry.empty() || !arguments.pixel_size.empty();
  if (!arguments.lower_crop.empty()) options.lower_crop = Overlaid<3>(arguments.lower_crop, {});
  if (!arguments.upper_crop.empty()) options.upper_crop = Overlaid<3>(arguments.upper_crop, {});
  Require(Overlaid<3>(arguments.binning, {1, 1, 1})[2] == 1 &&
              Overlaid<3>(arguments.median_radius, {})[2] == 0,
          "--binning and --radius work within a view; across views they are not supported");
  options.binning = Overlaid<2>(arguments.binning, {1, 1});
  options.median_radius = Overlaid<2>(arguments.median_radius, {});
  options.keep_raw = arguments.correction.line_integrals;
  return options;
}

void RequireNikonsDetector(const NikonScan& nikon, const Size3& stored,
                           const ScanArguments& arguments) {
  Require((stored[0] == nikon.pixels[0] && stored[1] == nikon.pixels[1]) ||
              !arguments.pixel_size.empty() || !arguments.new_spacing.empty(),
          "the .xtekct has a detector of {} x {} pixels, but the images have {} x {}; if they were "
          "resized, give --pixel-size",
          nikon.pixels[0], nikon.pixels[1], stored[0], stored[1]);
}

// Nikon's scanners often take one more image than they count, back at the start.
ScanGeometry NikonGeometry(const NikonScan& nikon, std::size_t images) {
  const std::size_t views = images == nikon.views + 1 ? images : nikon.views;
  return CircularScan(nikon.first_view, views, nikon.step_degrees * static_cast<double>(views));
}

ScanGeometry GeometryWithoutFile(const ScanArguments& arguments, const ProjectionFiles& files) {
  const ScanDescription& given = arguments.description;
  ScanGeometry geometry = files.HeaderGeometry();
  if (geometry.empty() || given.has_angles_or_offsets) {
    Require(given.sdd && (given.sid || *given.sdd == 0),
            "describe the scan: give a geometry file (-g), or --sid, --sdd and --pixel-size");
    const Vector3& spacing = files.Format().grid.spacing;
    const bool lacks_pitch =
        spacing[0] == static_cast<double>(Overlaid<1>(arguments.binning, {1})[0]);
    Require(!lacks_pitch || !arguments.pixel_size.empty() || !arguments.new_spacing.empty(),
            "the images have a pixel size of 1, which usually means none; give --pixel-size");
    return given.Views(files.Format().grid.size[2], 0, 0);
  }
  for (ViewGeometry& view : geometry) {
    view.source_to_isocentre = given.sid.value_or(view.source_to_isocentre);
    view.source_to_detector = given.sdd.value_or(view.source_to_detector);
    Require(view.source_to_isocentre != 0 && view.source_to_detector != 0,
            "the files' headers lack the source's distances; give --sid and --sdd");
  }
  return geometry;
}

std::shared_ptr<const Image> MeanField(const std::vector<std::string>& files, ReadOptions options) {
  if (files.empty()) return nullptr;
  options.sinogram_views = 0;
  if (options.lower_crop) options.lower_crop->back() = 0;
  if (options.upper_crop) options.upper_crop->back() = 0;
  return std::make_shared<const Image>(
      ProjectionFiles({files.begin(), files.end()}, options).Mean());
}

Correction CorrectionOf(const ScanArguments& arguments, const ReadOptions& options,
                        const Scan& scan) {
  Correction correction = arguments.correction;
  correction.flat = MeanField(arguments.flats, options);
  correction.dark = MeanField(arguments.darks, options);

  const char* source = "";
  if (!correction.TakesCounts() && !correction.line_integrals && scan.nikon) {
    correction.i0 = scan.nikon->white_level;
    source = ", the scan's white level";
  }
  const bool undecided = !correction.TakesCounts() && !correction.line_integrals;
  if (correction.i0 == 0.0 || (undecided && scan.projections.HoldCounts())) {
    correction.i0 = EstimateI0(scan.projections.Sample());
    source = ", estimated from air";
  } else if (undecided) {
    Require(!LooksLikeCounts(scan.projections.Sample()),
            "the {} pixels look like counts, not line integrals. Give --i0 (0 estimates it) or "
            "--flat, or "
            "--nolineint if they are line integrals after all",
            Name(scan.projections.Format().type));
  }
  if (correction.i0) fmt::print("input: counts, with I0 = {:g}{}\n", *correction.i0, source);
  if (correction.flat) fmt::print("input: counts, with I0 from the flat field\n");
  if (!correction.TakesCounts()) fmt::print("input: line integrals\n");
  return correction;
}

}  // namespace

Scan OpenScan(const ScanArguments& arguments) {
  const fs::path file = GeometryFile(arguments);
  std::optional<NikonScan> nikon;
  ScanGeometry geometry;
  if (IsNikonFile(file)) {
    Require(!arguments.description.has_angles_or_offsets && !arguments.description.sid,
            "{} describes the scan; to describe it yourself instead, give --sid and --sdd",
            file.string());
    nikon = ReadNikonScan(file);
  } else if (!file.empty()) {
    geometry = ReadGeometry(file);
  }
  const FileList list = FindProjections(arguments, file, nikon);
  const Size3 stored = ReadImageFormat(list.images.front()).grid.size;
  if (nikon) RequireNikonsDetector(*nikon, stored, arguments);
  ReadOptions options = ReadOptionsOf(arguments, nikon);
  // With no file to count the views, one plain image can only be a sinogram.
  options.sinogram_views = file.empty() && arguments.description.sdd ? stored[1] : geometry.size();

  Scan scan{nikon, list.images, ProjectionFiles(list.images, options), geometry};
  const std::size_t views = scan.projections.Format().grid.size[2];
  if (nikon) scan.geometry = NikonGeometry(*nikon, views);
  if (file.empty()) scan.geometry = GeometryWithoutFile(arguments, scan.projections);
  Require(views == scan.geometry.size(),
          "{} has {} views, but the {} matching image file(s) hold {}", file.string(),
          scan.geometry.size(), list.images.size(), views);
  scan.correction = CorrectionOf(arguments, options, scan);
  scan.inputs.insert(scan.inputs.end(), arguments.flats.begin(), arguments.flats.end());
  scan.inputs.insert(scan.inputs.end(), arguments.darks.begin(), arguments.darks.end());
  return scan;
}

}  // namespace voxcl::cli
