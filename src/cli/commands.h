#pragma once

#include <voxcl/fdk.h>
#include <voxcl/itk/projection_files.h>
#include <voxcl/rotation.h>

#include <cstddef>
#include <string>
#include <vector>

namespace voxcl::cli {

// Each command is its parsed arguments and a function. main.cpp fills in the arguments.

struct DevicesCommand {
  std::string device;
  void Run() const;
};

struct DemoCommand {
  std::string device;
  std::string folder = "voxcl-demo";
  std::size_t size = 128;
  void Run() const;
};

struct SimulateCommand {
  std::string output;
  std::string geometry_input;
  std::string geometry_output;
  std::size_t views = 180;
  ViewGeometry view{1000, 1500};
  std::vector<std::size_t> size{256};
  std::vector<double> spacing{1.552};
  double radius = 120;
  std::vector<std::vector<double>> ellipsoids;
  void Run() const;
};

struct FdkCommand {
  std::string device;
  std::string geometry;
  std::string folder;
  std::string pattern;
  std::string output;
  itk::FileOrder order = itk::FileOrder::kNatural;
  std::vector<std::size_t> size{256};
  std::vector<double> spacing{1};
  std::vector<double> origin;
  std::vector<double> new_spacing;
  std::vector<double> new_origin;
  FdkOptions options;
  void Run() const;
};

struct DemonsCommand {
  std::string device;
  std::string fixed;
  std::string moving;
  std::string field;
  std::string output;
  std::size_t iterations = 10;
  void Run() const;
};

struct RotateCommand {
  std::string device;
  std::string input;
  std::string output;
  std::vector<double> angles;
  RotationOptions options;
  void Run() const;
};

}  // namespace voxcl::cli
