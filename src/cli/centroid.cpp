#include <voxcl/itk/image_file.h>
#include <voxcl/itk/point_file.h>

#include <map>
#include <set>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/spot_preview.h"
#include "core/extension.h"
#include "core/require.h"
#include "core/staged_file.h"

namespace voxcl::cli {
namespace {

std::vector<PixelPoint> ReadReferences(const std::string& file) {
  std::vector<PixelPoint> references;
  for (const Vector3& point : ReadPoints(file, 2)) references.push_back({point[0], point[1]});
  return references;
}

void WriteReferences(const std::vector<PixelPoint>& references, const std::string& file) {
  std::vector<Vector3> points;
  points.reserve(references.size());
  for (const auto& [x, y] : references) points.push_back({x, y, 0});
  WritePoints(points, 2, file);
}

std::vector<double> ReadWindows(const std::string& file, std::size_t count) {
  const Image column = ToFloat(ReadScalars(file));
  const Size3& size = column.GetGrid().size;
  Require(size == Size3{1, count, 1},
          "{} has {} lines of {} numbers, but needs {} lines of one sigma", file, size[1], size[0],
          count);
  return {column.Data<float>(), column.Data<float>() + size[1]};
}

std::vector<PixelPoint> FindReferences(const CentroidCommand& given, const Device& device,
                                       const CentroidOptions& options, const Size3& size) {
  const Image frame = ReadScalars(given.reference_image);
  const Size3& own = frame.GetGrid().size;
  Require(own[0] == size[0] && own[1] == size[1],
          "{} has {} x {} pixels, but the frame has {} x {}", given.reference_image, own[0], own[1],
          size[0], size[1]);
  const FoundSpots found = FindSpots(device, frame, options, given.least_height);
  Note(fmt::format("found {} reference spots", found.positions.size()));
  if (found.nearly > 0)
    Note(fmt::format("{} fainter peaks were passed over; a lower --least-height takes them",
                     found.nearly));
  if (found.unsettled > 0) {
    Note(
        fmt::format("the centroids of {} reference spots stray from their peaks, which are used "
                    "instead; try --dark, --background or a threshold",
                    found.unsettled));
  }
  return found.positions;
}

/// Also keeps a table from replacing the data file of an .mhd or .nhdr input.
void CheckTable(const std::string& file) {
  if (file.empty()) return;
  static const std::set<std::string> extensions{"", ".csv", ".dat", ".json", ".txt"};
  Require(extensions.contains(Extension(file)),
          "{} gets a table, so its name must end in .csv, .json, .txt or .dat", file);
  // Staging a file shows now whether it can be written.
  (void)StagedFile(file);
}

// A stack adds its column at the end, so that the others stay where they are.
std::string AsCsv(const std::vector<Spot>& spots, std::size_t frame_spots) {
  const bool is_stack = spots.size() > frame_spots;
  std::string text = is_stack ? "x,y,dx,dy,flux,status,frame\n" : "x,y,dx,dy,flux,status\n";
  for (std::size_t at = 0; at < spots.size(); ++at) {
    const auto& [position, shift, flux, status] = spots[at];
    text += fmt::format("{},{},{},{},{},{}", position[0], position[1], shift[0], shift[1], flux,
                        Name(status));
    text += is_stack ? fmt::format(",{}\n", at / frame_spots) : "\n";
  }
  return text;
}

std::string AsJson(const std::vector<Spot>& spots, std::size_t frame_spots) {
  std::string text;
  for (std::size_t at = 0; at < spots.size(); ++at) {
    const auto& [position, shift, flux, status] = spots[at];
    text += fmt::format(
        R"({}{{"x": {}, "y": {}, "dx": {}, "dy": {}, "flux": {}, "status": "{}", "frame": {}}})",
        at == 0 ? "[\n  " : ",\n  ", JsonNumber(position[0]), JsonNumber(position[1]),
        JsonNumber(shift[0]), JsonNumber(shift[1]), JsonNumber(flux), Name(status),
        at / frame_spots);
  }
  return text + "\n]\n";
}

void NoteFlags(const std::vector<Spot>& spots) {
  std::map<SpotStatus, std::size_t> counts;
  for (const Spot& spot : spots) ++counts[spot.status];
  counts.erase(SpotStatus::kOk);
  for (const auto& [status, count] : counts) {
    Note(fmt::format("{} of {} spots have the status {}", count, spots.size(), Name(status)));
  }
}

}  // namespace

void CentroidCommand::Run() const {
  Require(!reference.empty() || !reference_image.empty(), "give --reference or --reference-image");
  RequireApart({{"-o", output}, {"--write-reference", reference_output}, {"--preview", preview}},
               {input, reference, reference_image, dark, windows});
  CheckTable(output);
  CheckTable(reference_output);
  const Image frames = ReadScalars(input, volume);
  if (!preview.empty()) CheckWritable(preview, SpotPreviewFormat(frames.GetGrid()));
  CentroidOptions chosen = options;
  if (!dark.empty()) chosen.dark = std::make_shared<Image>(ReadScalars(dark));
  if (window) chosen.window = {*window};

  const Device opened = device.Open();
  const std::vector<PixelPoint> references =
      reference.empty() ? FindReferences(*this, opened, chosen, frames.GetGrid().size)
                        : ReadReferences(reference);
  if (!windows.empty()) chosen.window = ReadWindows(windows, references.size());
  const std::vector<Spot> spots = Centroider(opened, references, chosen).Run(frames);

  const bool as_json = json || Extension(output) == ".json";
  const std::string table = (as_json ? AsJson : AsCsv)(spots, references.size());
  output.empty() ? fmt::print("{}", table) : WriteWholeFile(output, table);
  if (!reference_output.empty()) WriteReferences(references, reference_output);
  if (!preview.empty()) {
    const SpotPreview drawn = DrawSpots(frames, references, spots, options.radius);
    WriteImage(drawn.image, preview);
    Note(fmt::format("the preview draws shifts {} times their length", drawn.gain));
  }
  NoteFlags(spots);
}

}  // namespace voxcl::cli
