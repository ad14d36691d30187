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

  template <class Stored>
  Image ReadStored(const char* element_type, const std::array<Stored, 2>& values) {
    WriteText(scratch / "s.mha",
              std::string("NDims = 2\nDimSize = 2 1\nElementType = ") + element_type +
                  "\nElementDataFile = LOCAL\n" +
                  std::string(reinterpret_cast<const char*>(values.data()), sizeof values));
    return itk::ReadImage(scratch / "s.mha");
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
      itk::WriteImage(image, scratch / name);
      const Image read = itk::ReadImage(scratch / name);
      EXPECT_TRUE(SameBits(read, image));
      EXPECT_THAT(read.GetGrid().PointAt({6, 4, 2}),
                  Pointwise(DoubleNear(1e-4), format.grid.PointAt({6, 4, 2})));
    }
  }
}

TEST_F(Files, AFailedWriteLeavesTheOldFileAndNothingElse) {
  WriteText(scratch / "old.png", "old");
  EXPECT_REFUSED(itk::WriteImage(RandomImage({ObliqueGrid({4, 4, 1}, 2)}, 1), scratch / "old.png"),
                 FileError, "old.png");
  const Image volume = RandomImage({{{4, 4, 4}}, PixelType::kUInt8}, 1);
  EXPECT_REFUSED(itk::WriteImage(volume, scratch / "old.png"), FileError, "3D");
  EXPECT_REFUSED(itk::CheckWritable(scratch / "a.what", volume.Format()), FileError, "extension");
  EXPECT_REFUSED(itk::CheckWritable(scratch / "no/a.mha", volume.Format()), FileError,
                 "No such file");
  for (const char* name : {"a%d.mhd", "LIST.mhd", "50%.nhdr"}) {
    EXPECT_REFUSED(itk::WriteImage(volume, scratch / name), FileError, "cannot name a data file");
  }
  EXPECT_EQ(ReadText(scratch / "old.png"), "old");
  EXPECT_THAT(scratch.Names(), ElementsAre("old.png"));
}

TEST_F(Files, ATruncatedImageIsRefused) {
  const Image volume = RandomImage({{{40, 30, 20}}, PixelType::kUInt16}, 1);
  for (const char* name : {"a.mha", "a.nrrd", "a.nii", "a.nii.gz", "a.tif"}) {
    itk::WriteImage(volume, scratch / name);
    fs::resize_file(scratch / name, fs::file_size(scratch / name) * 2 / 3);
    EXPECT_REFUSED(itk::ReadImage(scratch / name), FileError, name);
    fs::remove(scratch / name);
  }
}

TEST_F(Files, OtherPixelTypesAreConvertedUnlessThatChangesThem) {
  EXPECT_THAT(Values(ReadStored<std::int8_t>("MET_CHAR", {-5, 100})), ElementsAre(-5, 100));
  EXPECT_THAT(Values(ReadStored<int>("MET_INT", {-70000, 1 << 24})), ElementsAre(-70000, 1 << 24));
  EXPECT_THAT(Values(ReadStored<double>("MET_DOUBLE", {0.5, -3})), ElementsAre(0.5, -3));
  EXPECT_REFUSED(ReadStored<int>("MET_INT", {0, (1 << 24) + 1}), FileError, "16777217");
}

TEST_F(Files, ProjectionsAreFoundInNaturalOrder) {
  const Image view = RandomImage({ObliqueGrid({4, 3, 1}, 2)}, 1);
  for (const char* name : {"p10.mhd", "p2.mhd", "p1.mhd", "dark.mhd"})
    itk::WriteImage(view, scratch / name);
  const itk::FileList natural = itk::FindImages(scratch.Path(), "^p");
  EXPECT_THAT(natural.images,
              ElementsAre(scratch / "p1.mhd", scratch / "p2.mhd", scratch / "p10.mhd"));
  EXPECT_TRUE(natural.differs_from_text_order);
  EXPECT_EQ(natural.skipped.size(), 3);
  EXPECT_THAT(itk::FindImages(scratch.Path(), "^p", itk::FileOrder::kText).images,
              ElementsAre(scratch / "p1.mhd", scratch / "p10.mhd", scratch / "p2.mhd"));
  EXPECT_EQ(itk::ProjectionFiles(natural.images).Format().grid.size, (Size3{4, 3, 3}));

  EXPECT_REFUSED(itk::FindImages(scratch.Path(), "*.mhd"), InvalidArgument, "regular expression");
  EXPECT_REFUSED(itk::FindImages(scratch.Path(), "none"), FileError, "no image");
  itk::WriteImage(RandomImage({ObliqueGrid({5, 3, 1}, 2)}, 1), scratch / "p2.mhd");
  EXPECT_REFUSED(itk::ProjectionFiles(natural.images), FileError, "p2.mhd has 5 x 3");
}

}  // namespace
}  // namespace voxcl::test
