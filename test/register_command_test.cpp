#include <voxcl/itk/image_file.h>
#include <voxcl/itk/transform_file.h>

#include <boost/property_tree/json_parser.hpp>
#include <sstream>

#include "command_line.h"
#include "scene.h"

namespace voxcl::test {
namespace {

using testing::HasSubstr;

constexpr const char* kPair = "register --fixed f.mha --moving m.nii.gz ";

class RegisterCommand : public CommandLine {
 protected:
  void WritePair(const PointMap& truth, std::size_t depth) const {
    WriteImage(Scene({SceneGrid({61, 55, depth}, {2.1, 2.3, 3})}, truth), scratch / "f.mha");
    WriteImage(Scene({SceneGrid({59, 63, depth}, {2.2, 2, 3}), PixelType::kUInt8}),
               scratch / "m.nii.gz");
  }

  Outcome Register(const std::string& options) { return Succeeds(kPair + options); }
};

/// How far one row of an overlay is from grey.
double Colourfulness(const Image& overlay, std::size_t row) {
  const std::vector<double> values = Values(overlay);
  std::vector<double> tints;
  for (std::size_t at = row * values.size() / 2; at < (row + 1) * values.size() / 2; at += 3) {
    tints.push_back(values[at] - values[at + 1]);
  }
  return Rms(tints);
}

TEST_F(RegisterCommand, WritesTheFieldItsInverseTheImageAPreviewAndAReport) {
  const PointMap truth = [](const Eigen::Vector3d& p) { return Pose(8, {3, -4, 2}) * Bend(3)(p); };
  WritePair(truth, 41);
  std::istringstream json(
      Register("--field u.nii.gz --inverse v.mha -o w.mha --preview p.png --json").out);
  EXPECT_LT(MeanError(Read("u.nii.gz"), truth), 0.5);

  EXPECT_TRUE(Read("v.mha").GetGrid().Matches(Read("m.nii.gz").GetGrid()));
  Succeeds("field compose u.nii.gz v.mha -o round.mha");
  EXPECT_LT(MeanError(Read("round.mha"), Eigen::Affine3d::Identity()), 0.2) << "a tenth of a voxel";

  EXPECT_EQ(Read("w.mha").Format().type, PixelType::kUInt8);
  EXPECT_LT(RelativeRms(Values(Read("w.mha")), Values(Read("f.mha"))), 0.04);
  ASSERT_EQ(Read("p.png").Format().components, 3);
  EXPECT_LT(Colourfulness(Read("p.png"), 1), Colourfulness(Read("p.png"), 0) / 5);

  boost::property_tree::ptree report;
  boost::property_tree::read_json(json, report);
  EXPECT_GT(report.get<double>("similarity_after"), report.get<double>("similarity_before") + 0.3);
  EXPECT_GT(report.get<double>("largest_displacement"), 8);
  EXPECT_EQ(report.get<double>("folded_percent"), 0);
  EXPECT_EQ(report.get_child("matrix").size(), 9);
}

TEST_F(RegisterCommand, WritesTransformsThatResampleAndRegisterRead) {
  for (const std::size_t depth : {1, 41}) {
    const Eigen::Affine3d truth = Pose(11, {4, -3, depth > 1 ? 2.0 : 0.0}, depth > 1 ? 3 : 2);
    WritePair(truth, depth);
    EXPECT_THAT(Register("--transform rigid --field u.nii.gz -o w.mha").out,
                testing::AllOf(HasSubstr("folded voxels: 0%"), HasSubstr("transform: u.tfm")));
    Succeeds("resample m.nii.gz --transform u.tfm --like f.mha -o again.mha");
    EXPECT_LE(LargestDifference(Values(Read("again.mha")), Values(Read("w.mha"))), 1);
  }
  const Grid grid = Read("f.mha").GetGrid();
  const Affine rigid = std::get<Affine>(ReadTransform(scratch / "u.tfm", grid));
  for (const std::string name : {"a.txt", "a.mat", "a.h5"}) {
    Register("--transform affine --initial-transform u.tfm --field " + name);
    const Affine affine = std::get<Affine>(ReadTransform(scratch / name, grid));
    EXPECT_THAT(affine.matrix, testing::Pointwise(testing::DoubleNear(0.003), rigid.matrix));
    EXPECT_THAT(affine.offset, testing::Pointwise(testing::DoubleNear(0.1), rigid.offset));
  }
}

TEST_F(RegisterCommand, RefusesBeforeAnythingIsWrittenOrLost) {
  WritePair(Bend(2, 2), 1);
  WriteTransform({{1, 0, 0, 0, 1, 0, 0, 0, 1}, {900, 0, 0}}, 2, scratch / "far.tfm");
  const std::vector<std::string> before = scratch.Names();
  const std::string pair = kPair;
  Fails(pair, "nothing is written");
  Fails(pair + "--field f.mha", "overwrite");
  Fails(pair + "--field u.mha --inverse ./u.mha", "overwrite");
  Fails(pair + "--transform rigid --initial-transform far.tfm --field far.mha", "overwrite");
  Fails(pair + "--transform rigid -o far.mha", "would overwrite far.tfm");
  Fails(pair + "--field u.tfm", "--field takes an image file");
  Fails(pair + "--write-transform t.xfm", ".tfm");
  Fails(pair + "--field u.mha --inverse no/such/v.mha", "no/such");
  Fails(pair + "--field u.mha --initial-transform far.tfm", "do not overlap");
  Fails(pair + "--field u.mha --stiffness 0", "stiffness");
  EXPECT_EQ(scratch.Names(), before);
}

TEST_F(RegisterCommand, NoCommandsPreviewReplacesAnInput) {
  for (const char* command : {"warp m.mha --field u.mha -o w.mha", "field jacobian u.mha -o j.mha",
                              "resample m.mha --transform u.mha -o w.mha",
                              "demons --fixed f.mha --moving m.mha --initial-field u.mha",
                              "demons --fixed f.mha --moving m.mha --field u.mha"}) {
    Fails(std::string(command) + " --preview u.mha", "overwrite");
  }
}

}  // namespace
}  // namespace voxcl::test
