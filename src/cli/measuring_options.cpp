#include <voxcl/statistics.h>

#include "cli/options.h"

namespace voxcl::cli {
namespace {

template <class Command>
std::pair<CLI::App*, Command*> AddMeasuringCommand(CLI::App& app, const char* name,
                                                   const char* summary) {
  const auto added = AddCommand<Command>(app, name, summary);
  CLI::App& parser = *added.first;
  MeasureArguments& command = *added.second;
  parser.add_option("input", command.input, "An image, a text matrix, or a folder of DICOM slices")
      ->required();
  parser.add_option("--volume", command.volume, "Which volume of a 4D input, from 0")
      ->check(AtLeast(0));
  AddDevice(parser, command.device);
  return added;
}

void AddReference(CLI::App& parser, CentroidCommand& command) {
  CLI::Option* points = parser.add_option("--reference", command.reference,
                                          "A text file with each spot's x and y, in pixels from 0");
  CLI::Option* image = parser
                           .add_option("--reference-image", command.reference_image,
                                       "A flat-wavefront frame, in which the spots are found")
                           ->excludes(points);
  parser
      .add_option("--least-height", command.least_height,
                  "Fainter spots of that frame, as a share of a typical one, are passed over")
      ->capture_default_str()
      ->needs(image);
  parser.add_option("--write-reference", command.reference_output, "Save the spots that are found")
      ->needs(image);
}

void AddCentroid(CLI::App& app) {
  const auto [parser, command] = AddMeasuringCommand<CentroidCommand>(
      app, "centroid", "Find the centroid of the spot near each reference position");
  CentroidOptions& options = command->options;
  AddReference(*parser, *command);
  parser->add_option("--radius", options.radius, "A search box reaches this + 0.5 from its centre")
      ->required();
  parser->add_option("--iterations", options.iterations, "Passes, each around the last result")
      ->check(AtLeast(1))
      ->capture_default_str();
  parser->add_option("--multiplier", options.multiplier, "Scales the box for each further pass")
      ->capture_default_str();
  parser->add_option("--dark", command->dark, "A frame to subtract; a stack is averaged");
  parser->add_option("--background", options.background, "A level to subtract, such as the sky's");
  parser->add_option("--threshold", options.threshold, "Only what is above this level counts");
  parser->add_option("--relative-threshold", options.relative_threshold,
                     "The same, as a share of each box's peak");
  CLI::Option* window =
      parser->add_option("--window", command->window, "The sigma of a Gaussian window, in pixels");
  parser
      ->add_option("--windows", command->windows,
                   "A text file with such a sigma for each reference")
      ->excludes(window)
      ->needs("--reference");
  AddChoice(*parser, "--precision", options.precision, kSumPrecisions,
            "Of the sums [double for wide pixel types, if the device has it]");
  parser->add_option("-o,--output", command->output, "A .csv or .json file [standard output]");
  parser->add_flag("--json", command->json, "Write JSON");
  parser->add_option("--preview", command->preview, "A PNG of the first frame with the shifts");
}

void AddStats(CLI::App& app) {
  const auto [parser, command] = AddMeasuringCommand<StatsCommand>(
      app, "stats", "Count, sum, mean, standard deviation (divided by N), extremes and histogram");
  parser->add_option("--mask", command->mask, "Only where this is not 0 does the image count");
  AddList(*parser, "--region", command->region, 6, "X,Y,WIDTH,HEIGHT or X,Y,Z,WIDTH,HEIGHT,DEPTH")
      ->check(AtLeast(0));
  AddList(*parser, "--median", command->median_radius, 3, "Filter first, with this radius or X,Y,Z")
      ->check(AtLeast(0));
  CLI::Option* bins = parser->add_option("--histogram,--bins", command->bins, "Add so many bins")
                          ->check(CLI::Range(std::size_t{1}, HistogramOptions::kMostBins));
  AddList(*parser, "--range", command->range, 2, "The outer edges, LOW,HIGH [the extremes]")
      ->needs(bins);
  parser->add_flag("--json", command->json, "Write JSON");
}

void AddMedian(CLI::App& app) {
  const auto [parser, command] = AddMeasuringCommand<MedianCommand>(
      app, "median", "Replace each voxel by the median of the box around it");
  AddList(*parser, "--radius", command->radius, 3, "In voxels, or X,Y,Z")->check(AtLeast(0));
  parser->add_option("-o,--output", command->output, "The result, in the input's pixel type")
      ->required();
  AddPreview(*parser, command->preview);
}

}  // namespace

void AddMeasuring(CLI::App& app) {
  for (const auto add : {AddCentroid, AddStats, AddMedian}) add(app);
}

}  // namespace voxcl::cli
