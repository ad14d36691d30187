// Transform files, point files and DICOM folders, and the commands that use them.

#include <itkBSplineTransform.h>
#include <itkCompositeTransform.h>
#include <itkEuler3DTransform.h>
#include <itkGDCMImageIO.h>
#include <itkMetaDataObject.h>
#include <itkTransformFileWriter.h>
#include <voxcl/itk/image_file.h>
#include <voxcl/itk/point_file.h>
#include <voxcl/itk/transform_file.h>

#include "command_line.h"
#include "itk_reference.h"

namespace voxcl::test {
namespace {

namespace fs = std::filesystem;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

constexpr const char* kShift =
    "Transform: TranslationTransform_double_3_3\nParameters: 1.5 -2 0.25\n";

class ResamplingFiles : public CommandLine {
 protected:
  std::variant<Affine, Image> Transform(const std::string& text) {
    WriteText(scratch / "t.tfm", text);
    return ReadTransform(scratch / "t.tfm", {});
  }

  std::vector<Vector3> PointsIn(const std::string& text) {
    WriteText(scratch / "p.csv", text);
    return ReadPoints(scratch / "p.csv", 3);
  }

  /// Writes `transform` as ITK does, and checks where voxcl then takes each voxel.
  void ExpectSameMap(const itk::Transform<double, 3, 3>& transform, const std::string& name) {
    auto writer = itk::TransformFileWriter::New();
    writer->SetInput(&transform);
    writer->SetFileName(scratch / name);
    writer->Update();
    const Grid grid = ObliqueGrid({5, 4, 3});
    const Image expected = FieldFrom(grid, [&](const Vector3& at) {
      const auto moved = transform.TransformPoint(itk::Point<double, 3>(at.data()));
      return Vector3{moved[0] - at[0], moved[1] - at[1], moved[2] - at[2]};
    });
    auto read = ReadTransform(scratch / name, grid);
    ASSERT_EQ(std::holds_alternative<Affine>(read), transform.IsLinear()) << name;
    if (const auto* affine = std::get_if<Affine>(&read)) {
      read = FieldFrom(grid, [affine](const Vector3& at) {
        Vector3 shift = affine->offset;
        for (std::size_t entry = 0; entry < 9; ++entry) {
          shift[entry / 3] += (affine->matrix[entry] - (entry % 4 == 0 ? 1 : 0)) * at[entry % 3];
        }
        return shift;
      });
    }
    EXPECT_LT(LargestDifference(Values(std::get<Image>(read)), Values(expected)), 1e-5) << name;
  }

  void WriteSlice(const std::string& name, const Vector3& position, short value,
                  const char* series = "1.2.3") {
    auto io = itk::GDCMImageIO::New();
    io->SetNumberOfDimensions(3);
    itk::ImageIORegion region(3);
    for (unsigned axis = 0; axis < 3; ++axis) {
      io->SetDimensions(axis, axis < 2 ? 2 : 1);
      region.SetSize(axis, io->GetDimensions(axis));
      io->SetOrigin(axis, position[axis]);
      io->SetSpacing(axis, 1);
    }
    for (const auto& [tag, text] :
         {std::pair{"0008|0060", "CT"}, std::pair{"0028|0004", "MONOCHROME2"},
          std::pair{"0020|000d", "1.2"}, std::pair{"0020|000e", series}}) {
      itk::EncapsulateMetaData<std::string>(io->GetMetaDataDictionary(), tag, text);
    }
    io->KeepOriginalUIDOn();
    io->SetComponentType(itk::IOComponentEnum::SHORT);
    io->SetIORegion(region);
    io->SetFileName(scratch / name);
    io->Write(std::vector<short>(4, value).data());
  }
};

TEST_F(ResamplingFiles, ItksTransformsAreReadInEachOfItsFormats) {
  auto rigid = itk::Euler3DTransform<double>::New();
  rigid->SetCenter(itk::Point<double, 3>(Vector3{3, 4, 5}.data()));
  rigid->SetRotation(0.1, -0.2, 0.3);
  for (const char* name : {"a.tfm", "a.txt", "a.mat", "a.h5"}) ExpectSameMap(*rigid, name);

  for (std::size_t size = fs::file_size(scratch / "a.mat"); size-- > 0;) {
    fs::resize_file(scratch / "a.mat", size);
    EXPECT_REFUSED(ReadTransform(scratch / "a.mat", {}), FileError, "a.mat") << size;
  }

  auto spline = itk::BSplineTransform<double, 3>::New();
  spline->SetTransformDomainOrigin(itk::Point<double, 3>(Vector3{-50, -50, -50}.data()));
  spline->SetTransformDomainPhysicalDimensions(itk::Vector<double, 3>(120.0));
  itk::OptimizerParameters<double> weights(spline->GetNumberOfParameters());
  for (unsigned at = 0; at < weights.size(); ++at) weights[at] = at % 7;
  spline->SetParametersByValue(weights);
  auto both = itk::CompositeTransform<double, 3>::New();
  both->AddTransform(rigid);
  both->AddTransform(spline);
  for (const char* name : {"b.tfm", "b.h5"}) ExpectSameMap(*both, name);
}

TEST_F(ResamplingFiles, TransformTextIsReadAsSavedOrRefusedByItsCause) {
  EXPECT_THAT(
      std::get<Affine>(Transform("\xEF\xBB\xBF#Insight Transform File V1.0\r\n\r\n Transform: "
                                 "TranslationTransform_float_3_3 \r\nParameters:\t+1.5  -2 2.5e-1"))
          .offset,
      ElementsAre(1.5, -2, 0.25));
  const std::string affine =
      "Transform: AffineTransform_double_3_3\nParameters: 1 0 0 0 1 0 0 0 1 ";
  EXPECT_REFUSED(Transform(affine + "5 5 5\n"), FileError, "0 FixedParameters, but needs 3");
  EXPECT_REFUSED(Transform(affine + "5 5\nFixedParameters: 0 0 0"), FileError, "11 Parameters");
  EXPECT_REFUSED(Transform(affine + "5 5 0,5\n"), FileError, "line 2 has \"0,5\"");
  EXPECT_REFUSED(Transform("1 0 0 0\n0 1 0 0\n"), FileError,
                 "line 1 is not part of an ITK transform");
  EXPECT_REFUSED(Transform("Transform: Nonsense\n"), FileError, "Nonsense");
  EXPECT_REFUSED(Transform("Transform: BSplineTransform_double_2_2\nParameters: "
                           "1\nFixedParameters: 1e5 1e5 0 0 1 1 1 0 0 1"),
                 FileError, "1 Parameters");
  EXPECT_REFUSED(Transform(""), FileError, "no transform");
  EXPECT_REFUSED(Transform(std::string(kShift) + kShift), FileError, "2 transforms");
  EXPECT_REFUSED(Transform("Transform: TranslationTransform_double_2_2\nParameters: 1 2"),
                 FileError, "2D");
}

TEST_F(ResamplingFiles, PointsAreReadAsSavedOrRefusedByTheirCause) {
  for (const char* text :
       {"1.5 -2 3\n4 5 6", "\xEF\xBB\xBFX,Y,Z\r\n1.5, -2, 3,\r\n,,\r\n\"4\",5,6\r\n",
        "# note\nx;y;z\n1.5;-2;3\n\n4;5;6\n", "point\n2\n1.5\t-2\t3\n4 5 6\n"}) {
    EXPECT_THAT(PointsIn(text), ElementsAre(Vector3{1.5, -2, 3}, Vector3{4, 5, 6})) << text;
  }
  EXPECT_REFUSED(PointsIn("1,5 2 3,5\n"), FileError, "line 1");
  EXPECT_REFUSED(PointsIn("1,500;2;3\n"), FileError, "\"1,500\"");
  EXPECT_THAT(PointsIn("z\tname\ty\tx\r1\tleft tip\t2\t3"), ElementsAre(Vector3{3, 2, 1}));
  EXPECT_REFUSED(PointsIn("1,2,3\n#N/A,2,3\n"), FileError, "line 2 has \"#N/A\"");
  EXPECT_THAT(PointsIn("name\tx\ty\tz\tscore\n\t4\t5\t6\t0.9"), ElementsAre(Vector3{4, 5, 6}));
  EXPECT_REFUSED(PointsIn("x,y\n1,2\n"), FileError, "header");
  EXPECT_REFUSED(PointsIn("1 2 3\n1 2\n"), FileError, "line 2 has 2 values");
  EXPECT_REFUSED(PointsIn("index\n1\n1 2 3\n"), FileError, "indices");
  EXPECT_REFUSED(PointsIn("point\n2\n1 2 3\n"), FileError, "announces 2");
}

TEST_F(ResamplingFiles, ADicomFolderIsSortedByPositionAndChecked) {
  WriteSlice("a.dcm", {0, 2, 4}, 3);
  WriteSlice("b.dcm", {0, 0, 0}, 1);
  WriteSlice("c.dcm", {0, 1, 2}, 2);
  WriteText(scratch / "README", "Not a slice");
  const Image volume = ReadImage(scratch.Path());
  EXPECT_THAT(Values(volume), ElementsAre(1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3));
  EXPECT_THAT(volume.GetGrid().PointAt({0, 0, 2}), Pointwise(DoubleNear(1e-9), {0, 2, 4}));
  EXPECT_REFUSED(WriteImage(volume, scratch / "askew.nii"), FileError, "askew.nii");

  WriteSlice("d.dcm", {0, 4, 8}, 4);
  EXPECT_REFUSED(ReadImage(scratch.Path()), FileError, "unevenly spaced");
  WriteSlice("d.dcm", {0, 2, 4}, 4);
  EXPECT_REFUSED(ReadImage(scratch.Path()), FileError, "one position");
  WriteSlice("d.dcm", {0, 3, 6}, 4, "1.2.4");
  EXPECT_REFUSED(ReadImage(scratch.Path()), FileError, "several DICOM series");
  WriteSlice("d.dcm", {0, 3, 6}, 4);
  for (std::size_t size = fs::file_size(scratch / "d.dcm"); size-- > 0;) {
    fs::resize_file(scratch / "d.dcm", size);
    EXPECT_REFUSED(ReadImage(scratch.Path()), FileError, "d.dcm") << size;
  }
}

TEST_F(ResamplingFiles, TheCommandsResampleRotateAndWarp) {
  const Image image = RandomImage({ObliqueGrid({19, 17, 9})}, 1);
  const Grid other{{11, 13, 7}, {1, 1, 2}, {-10, 12, 33}};
  WriteImage(image, scratch / "in.mha");
  WriteImage(SmoothField(other, 2), scratch / "u.mha");
  WriteText(scratch / "t.tfm", kShift);
  Affine shift;
  shift.offset = {1.5, -2, 0.25};
  Succeeds("resample in.mha -t t.tfm --like u.mha --interp cubic -o out.mha");
  EXPECT_LT(LargestDifference(Values(Read("out.mha")),
                              ItkResample(image, shift, other, {Interpolation::kCubic})),
            0.002);
  Succeeds("resample in.mha --spacing 0.45,1.3,6.3 -o out.mha");
  EXPECT_EQ(Read("out.mha").GetGrid().size, (Size3{38, 17, 3}));
  EXPECT_THAT(Read("out.mha").GetGrid().PointAt({0.5, 0, 0}),
              Pointwise(DoubleNear(1e-9), image.GetGrid().PointAt({0, 0, 1})));

  Succeeds("warp in.mha --field u.mha --interp nearest --fill 4 -o out.mha");
  EXPECT_EQ(Values(Read("out.mha")), ItkWarp(image, Read("u.mha"), 4, Interpolation::kNearest));
  Succeeds("rotate in.mha --axis 0,-1,0 --angle 25 --expand --center 1,2,3 -o out.mha");
  RotationOptions turn{{0, -25, 0}};
  turn.centre = {1, 2, 3};
  turn.expand = true;
  EXPECT_LT(LargestDifference(Values(Read("out.mha")), Values(Rotation(Device(), turn).Run(image))),
            0.002);

  Fails("rotate u.mha --angles 1,2,3 -o out.mha", "u.mha is a colour or vector image");
  Fails("rotate in.mha --angle 3 -o out.mha", "--axis");
  Fails("warp in.mha --field in.mha -o out.mha", "a 3D field needs 3");
  Fails("warp in.mha --field u.mha -o u.mha", "overwrite");
}

TEST_F(ResamplingFiles, TheFieldCommandsAgreeWithEachOther) {
  const Grid grid = ObliqueGrid({19, 17, 9});
  WriteImage(FieldFrom(grid, [](const Vector3& at) { return Vector3{0.1 * at[0], 0, 1}; }),
             scratch / "u.nrrd");
  EXPECT_EQ(Succeeds("field invert u.nrrd -o v.nrrd").error, "");
  Succeeds("field compose v.nrrd u.nrrd -o w.nrrd");
  EXPECT_LT(Rms(Values(Read("w.nrrd"))), 0.002);
  EXPECT_THAT(Succeeds("field jacobian u.nrrd -o j.nrrd").out,
              testing::HasSubstr("1.1 to 1.1; 0 voxels fold"));

  const Vector3 inside = grid.PointAt({4.5, 3, 2});
  WritePoints({inside, {0, 0, 0}}, 3, scratch / "p.csv");
  EXPECT_THAT(Succeeds("field points u.nrrd p.csv -o q.csv").error,
              testing::HasSubstr("1 of 2 points lie outside"));
  EXPECT_THAT(ReadPoints(scratch / "q.csv", 3)[0],
              Pointwise(DoubleNear(1e-5), {1.1 * inside[0], inside[1], inside[2] + 1}));
}

TEST_F(ResamplingFiles, TheDemonsCommandPassesOnEverySetting) {
  const Grid grid = ObliqueGrid({20, 16, 12});
  WriteImage(Waves({grid}, 0), scratch / "f.mha");
  WriteImage(Waves({grid, PixelType::kInt32}, 1.5), scratch / "m.mha");
  WriteImage(SmoothField(grid, 1), scratch / "start.mha");
  const std::string pair = "demons --fixed f.mha --moving m.mha --field u.mha ";
  const Outcome outcome = Succeeds(
      pair +
      "--variant diffeomorphic --gradient warped-moving --iterations 3,2 --sigma 1,2,0.5 "
      "--update-sigma 1.5 --kernel-error 0.05 --kernel-radius 3 --max-step 1 --threshold 0.5 "
      "--first-order --match-histograms --bins 64 --match-points 3 --initial-field start.mha -v");
  EXPECT_THAT(outcome.out, testing::HasSubstr("level 2 iteration 2: metric"));
  DemonsOptions options;
  options.settings = {DemonsVariant::kDiffeomorphic,
                      DemonsGradient::kWarpedMoving,
                      {1, 2, 0.5},
                      {1.5, 1.5, 1.5},
                      0.05,
                      3,
                      0.5,
                      1,
                      true};
  options.pyramid = HalvingPyramid({3, 2});
  const Image matched =
      FromValues({grid}, ItkMatchHistogram(Read("m.mha"), Read("f.mha"), {64, 3}));
  EXPECT_LT(Rms(Difference(Values(Read("u.mha")),
                           ItkRegister(Read("f.mha"), matched, options, Read("start.mha")).field)),
            1e-3);

  Fails(pair + "--levels 3 --iterations 4,5", "2 counts");
  Fails(pair + "-o f.mha", "overwrite");
  WriteImage(SmoothField(grid, std::nan("")), scratch / "start.mha");
  Fails(pair + "--initial-field start.mha", "start.mha has displacements that are not finite");
  Fails(pair + "--sigma 1,2", "1 or 3 values");
}

}  // namespace
}  // namespace voxcl::test
