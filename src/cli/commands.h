#pragma once

#include <voxcl/centroid.h>
#include <voxcl/demons.h>
#include <voxcl/fdk.h>
#include <voxcl/itk/projection_files.h>
#include <voxcl/registration.h>
#include <voxcl/rotation.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace voxcl::cli {

// Each command is its parsed arguments and a function. The *options.cpp files fill in the
// arguments.

struct DeviceArguments {
  std::string selector;
  DeviceOptions options;

  [[nodiscard]] Device Open() const { return Device(selector, options); }
};

struct DevicesCommand {
  DeviceArguments device;
  void Run() const;
};

struct DemoCommand {
  DeviceArguments device;
  std::string folder = "voxcl-demo";
  std::size_t size = 128;
  void Run() const;
};

/// A plain circular scan, as options describe it.
struct ScanDescription {
  std::optional<double> sid;
  std::optional<double> sdd;
  ViewGeometry first_view;  ///< Apart from those two.
  double arc = 360;
  bool has_angles_or_offsets = false;

  [[nodiscard]] ScanGeometry Views(std::size_t count, double default_sid, double default_sdd) const;
};

struct SimulateCommand {
  std::string output;
  std::string preview;
  std::string geometry_input;
  std::string geometry_output;
  std::size_t views = 180;
  ScanDescription scan;
  std::vector<std::size_t> size{256};
  std::vector<double> spacing{1.552};
  double radius = 120;
  std::vector<std::vector<double>> ellipsoids;
  void Run() const;
};

/// Where a scan's projections and geometry come from.
struct ScanArguments {
  std::string geometry;
  ScanDescription description;
  std::string folder;
  std::string pattern;
  FileOrder order = FileOrder::kNatural;
  std::optional<std::size_t> submatch;
  std::vector<double> pixel_size;
  std::vector<double> new_spacing;
  std::vector<double> new_origin;
  std::vector<double> new_direction;
  std::vector<std::size_t> lower_crop;
  std::vector<std::size_t> upper_crop;
  std::vector<std::size_t> binning;
  std::vector<std::size_t> median_radius;
  ReadOptions read;
  std::vector<std::string> flats;
  std::vector<std::string> darks;
  Correction correction;
};

struct VolumeArguments {
  std::vector<std::size_t> size;
  std::vector<double> spacing;
  std::vector<double> origin;
  std::vector<double> direction;
  std::string like;
};

struct FdkCommand {
  DeviceArguments device;
  std::string hardware;
  std::string output;
  std::string preview;
  std::string geometry_output;
  ScanArguments scan;
  VolumeArguments volume;
  FdkOptions options;
  bool find_centre = false;
  bool rings = false;
  bool verbose = false;
  void Run() const;
};

/// What demons and register share.
struct PairArguments {
  DeviceArguments device;
  std::string fixed;
  std::string moving;
  std::vector<std::size_t> volumes;
  std::string initial_field;
  std::string fixed_mask;
  std::string moving_mask;
  std::string field;
  std::string output;
  std::string preview;
  ResampleOptions resampling;
};

struct RegisterCommand : PairArguments {
  std::string initial_transform;
  std::string inverse;
  std::string transform_output;
  RegistrationOptions options;
  bool json = false;
  void Run() const;
};

struct DemonsCommand : PairArguments {
  std::vector<std::size_t> iterations{10};
  std::optional<std::size_t> levels;
  std::vector<double> field_sigma{1};
  std::vector<double> update_sigma{0};
  bool match_histograms = false;
  HistogramMatching matching;
  DemonsOptions options;
  bool verbose = false;
  void Run() const;
};

/// What rotate, resample and warp share.
struct ResamplingArguments {
  DeviceArguments device;
  std::string input;
  std::optional<std::size_t> volume;
  std::string output;
  std::string preview;
  ResampleOptions options;
};

struct RotateCommand : ResamplingArguments {
  std::vector<double> angles;
  std::vector<double> axis;
  std::optional<double> angle;
  std::vector<double> centre;
  bool expand = false;
  void Run() const;
};

struct ResampleCommand : ResamplingArguments {
  std::string transform;
  std::string like;
  std::vector<double> spacing;
  void Run() const;
};

struct WarpCommand : ResamplingArguments {
  std::string field;
  std::string like;
  void Run() const;
};

/// What the subcommands of `voxcl field` share.
struct FieldArguments {
  DeviceArguments device;
  std::string field;
  std::string output;
};

struct ComposeCommand : FieldArguments {
  std::string second;
  void Run() const;
};

struct InvertCommand : FieldArguments {
  std::string like;
  void Run() const;
};

struct JacobianCommand : FieldArguments {
  std::string preview;
  void Run() const;
};

struct PointsCommand : FieldArguments {
  std::string points;
  void Run() const;
};

/// What centroid, stats and median share.
struct MeasureArguments {
  DeviceArguments device;
  std::string input;
  std::optional<std::size_t> volume;
};

struct CentroidCommand : MeasureArguments {
  std::string reference;
  std::string reference_image;
  double least_height = kLeastSpotHeight;
  std::string reference_output;
  std::string dark;
  CentroidOptions options;
  std::optional<double> window;
  std::string windows;
  std::string output;
  std::string preview;
  bool json = false;
  void Run() const;
};

struct StatsCommand : MeasureArguments {
  std::string mask;
  std::vector<std::size_t> region;
  std::vector<std::size_t> median_radius;
  std::optional<std::size_t> bins;
  std::vector<double> range;
  bool json = false;
  void Run() const;
};

struct MedianCommand : MeasureArguments {
  std::vector<std::size_t> radius{1};
  std::string output;
  std::string preview;
  void Run() const;
};

}  // namespace voxcl::cli
