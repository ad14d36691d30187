#include <voxcl/itk/image_file.h>
#include <voxcl/itk/projection_files.h>

#include "support.h"

namespace voxcl::test {
namespace {

namespace fs = std::filesystem;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

class Files : public testing::Test {
 protected:
  ScanGeometry Parse(const std::string& body, const std::string& version = "3") {
    WriteText(scratch / "g.xml", "<RTKThreeDCircularGeometry version=\"" + version + "\">" + body +
                                     "</RTKThreeDCircularGeometry>");
    return ReadGeometry(scratch / "g.xml");
  }

  Scratch scratch;
};

TEST_F(Files, GeometryRoundTripsExactly) {
  ScanGeometry geometry = CircularScan({1000.1, 1536, 1.0 / 3, 4, 5, 6, 7, 8, 9}, 7);
  geometry[3].source_offset_y = 0;
  WriteGeometry(geometry, scratch / "g.xml");
  const ScanGeometry read = ReadGeometry(scratch / "g.xml");
  ASSERT_EQ(read.size(), geometry.size());
  for (std::size_t view = 0; view < read.size(); ++view)
    EXPECT_EQ(read[view].Matrix(), geometry[view].Matrix());
}

TEST_F(Files, AGeometryValueHoldsUntilItIsSetAgain) {
  const ScanGeometry views = Parse(
      "<sourcetoisocenterdistance>\r\n +5e2 </sourcetoisocenterdistance><Note>any</Note>"
      "<Projection><Angle>10</Angle><InPlaneAngle>3<!-- roll --></InPlaneAngle></Projection>"
      "<SourceOffsetX>2</SourceOffsetX><PROJECTION><GantryAngle>20</GantryAngle></PROJECTION>",
      "2");
  ASSERT_EQ(views.size(), 2);
  EXPECT_EQ(views[0].Matrix(), (ViewGeometry{500, 0, 10, 0, 3}.Matrix()));
  EXPECT_EQ(views[1].source_to_isocentre, 500);
  EXPECT_EQ(views[1].in_plane_angle, 3);
  EXPECT_EQ(views[0].source_offset_x, 0);
  EXPECT_EQ(views[1].source_offset_x, 2);
}

TEST_F(Files, BadGeometryIsRefusedWithItsCause) {
  for (const char* number : {"1,5", "12 mm", "", "nan", "1e999"}) {
    EXPECT_REFUSED(
        Parse(std::string("<Projection><GantryAngle>") + number + "</GantryAngle></Projection>"),
        FileError, "<GantryAngle> at view 0");
  }
  EXPECT_REFUSED(Parse("<Projection/>", "4"), FileError, "version \"4\"");
  EXPECT_REFUSED(Parse(""), FileError, "no <Projection>");
  EXPECT_REFUSED(Parse("<Projection>"), FileError, "at byte");
  EXPECT_REFUSED(Parse("<Projection><Matrix>1 0 0 0 0 1 0 0 0 0 0 2</Matrix></Projection>"),
                 FileError, "entry 12");
  EXPECT_REFUSED(ReadGeometry(scratch / "missing.xml"), FileError, "missing.xml");
}

TEST_F(Files, ImagesRoundTripWithTheirGeometry) {
  for (const char* name : {"a.mha", "a b.mhd", "a.nrrd", "a.nhdr", "a.nii", "a.nii.gz"}) {
    for (const ImageFormat& format : {ImageFormat{ObliqueGrid({7, 5, 3}), PixelType::kInt16},
                                      Demons::FieldFormat(ObliqueGrid({7, 5, 3})),
                                      ImageFormat{ObliqueGrid({7, 5, 1}, 2), PixelType::kUInt8},
                                      Demons::FieldFormat(ObliqueGrid({7, 5, 1}, 2))}) {
      SCOPED_TRACE(std::string(name) + " " + Name(format.type) + " " +
                   std::to_string(format.grid.dimension));
      const Image image = RandomImage(format, 1);
      WriteImage(image, scratch / name);
      const Image read = ReadImage(scratch / name);
      EXPECT_TRUE(SameBits(read, image));
      EXPECT_THAT(read.GetGrid().PointAt({6, 4, 2}),
                  Pointwise(DoubleNear(1e-4), format.grid.PointAt({6, 4, 2})));
    }
  }
}

TEST_F(Files, AFailedWriteLeavesTheOldFileAndNothingElse) {
  WriteText(scratch / "old.png", "old");
  EXPECT_REFUSED(WriteImage(RandomImage({ObliqueGrid({4, 4, 1}, 2)}, 1), scratch / "old.png"),
                 FileError, "old.png");
  const Image volume = RandomImage({{{4, 4, 4}}, PixelType::kUInt8}, 1);
  EXPECT_REFUSED(WriteImage(volume, scratch / "old.png"), FileError, "3D");
  EXPECT_REFUSED(CheckWritable(scratch / "a.what", volume.Format()), FileError, "extension");
  EXPECT_REFUSED(CheckWritable(scratch / "no/a.mha", volume.Format()), FileError, "No such file");
  for (const char* name : {"a%d.mhd", "LIST.mhd", "50%.nhdr"}) {
    EXPECT_REFUSED(WriteImage(volume, scratch / name), FileError, "cannot name a data file");
  }
  EXPECT_EQ(ReadText(scratch / "old.png"), "old");
  EXPECT_THAT(scratch.Names(), ElementsAre("old.png"));
}

TEST_F(Files, ATruncatedImageIsRefused) {
  const Image volume = RandomImage({{{40, 30, 20}}, PixelType::kUInt16}, 1);
  for (const char* name : {"a.mha", "a.nrrd", "a.nii", "a.nii.gz", "a.tif"}) {
    WriteImage(volume, scratch / name);
    fs::resize_file(scratch / name, fs::file_size(scratch / name) * 2 / 3);
    EXPECT_REFUSED(ReadImage(scratch / name), FileError, name);
    fs::remove(scratch / name);
  }
}

TEST_F(Files, EveryPixelTypeIsKept) {
  for (const PixelType type : kOtherTypes) {
    for (const char* name : {"a.mha", "a.nrrd", "a.nii.gz"}) {
      const Image image = RandomImage({ObliqueGrid({5, 3, 2}), type}, 1);
      WriteImage(image, scratch / name);
      const Image read = ReadImage(scratch / name);
      EXPECT_TRUE(read.Format().type == type && SameBits(read, image)) << name << Name(type);
    }
  }
}

TEST_F(Files, WideProjectionsBecomeFloat) {
  WriteImage(FromValues({{{2, 1, 2}}, PixelType::kInt32}, {-70000, 1, 2, 1 << 24}),
             scratch / "a.mha");
  const Image views = ProjectionFiles({scratch / "a.mha"}).Read(1, 1);
  EXPECT_EQ(views.Format().type, PixelType::kFloat32);
  EXPECT_THAT(Values(views), ElementsAre(2, 1 << 24));
}

TEST_F(Files, OneVolumeOfSeveralMustBeChosen) {
  WriteText(
      scratch / "4d.mha",
      "NDims = 4\nDimSize = 2 1 1 3\nElementType = MET_UCHAR\nElementDataFile = LOCAL\nabcdef");
  EXPECT_REFUSED(ReadImage(scratch / "4d.mha"), FileError, "4D, with 3 volumes");
  EXPECT_REFUSED(ReadImage(scratch / "4d.mha", 3), FileError, "the last is 2");
  EXPECT_THAT(Values(ReadImage(scratch / "4d.mha", 1)), ElementsAre('c', 'd'));
}

TEST_F(Files, AFormatThatWouldMisplaceAFieldIsRefused) {
  EXPECT_REFUSED(CheckWritable(scratch / "u.vtk", FieldFormat(ObliqueGrid({4, 4, 4}))), FileError,
                 "direction");
  EXPECT_REFUSED(CheckWritable(scratch / "u.nii", FieldFormat({{4, 4, 1}})), FileError, "axes");
}

TEST_F(Files, ProjectionsAreFoundInNaturalOrder) {
  const Image view = RandomImage({ObliqueGrid({4, 3, 1}, 2)}, 1);
  for (const char* name : {"p10.mhd", "p2.mhd", "p1.mhd", "dark.mhd"})
    WriteImage(view, scratch / name);
  const FileList natural = FindImages(scratch.Path(), "^p");
  EXPECT_THAT(natural.images,
              ElementsAre(scratch / "p1.mhd", scratch / "p2.mhd", scratch / "p10.mhd"));
  EXPECT_TRUE(natural.differs_from_text_order);
  EXPECT_EQ(natural.skipped.size(), 3);
  EXPECT_THAT(FindImages(scratch.Path(), "^p", FileOrder::kText).images,
              ElementsAre(scratch / "p1.mhd", scratch / "p10.mhd", scratch / "p2.mhd"));
  EXPECT_EQ(ProjectionFiles(natural.images).Format().grid.size, (Size3{4, 3, 3}));

  EXPECT_REFUSED(FindImages(scratch.Path(), "*.mhd"), InvalidArgument, "regular expression");
  EXPECT_REFUSED(FindImages(scratch.Path(), "none"), FileError, "no image");
  WriteImage(RandomImage({ObliqueGrid({5, 3, 1}, 2)}, 1), scratch / "p2.mhd");
  EXPECT_REFUSED(ProjectionFiles(natural.images), FileError, "p2.mhd has 5 x 3");
}

}  // namespace
}  // namespace voxcl::test
