// Files and flags as they go wrong, and names as people really give them.

#include <voxcl/itk/image_file.h>
#include <voxcl/itk/transform_file.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <cstring>
#include <regex>

#include "command_line.h"

namespace voxcl::test {
namespace {

class BadInput : public CommandLine {
 protected:
  void SetUp() override {
    WriteImage(image, scratch / "in.mha");
    WriteText(scratch / "out.mha", "precious");
  }
  void TearDown() override { EXPECT_EQ(ReadText(scratch / "out.mha"), "precious"); }

  const Image image = RandomImage({{{9, 7, 5}, {0.5, 1.5, 2.5}}, PixelType::kInt16}, 1);
};

TEST_F(BadInput, AHeadersBadNumbersAreNamed) {
  const std::string whole = ReadText(scratch / "in.mha");
  for (const auto& [key, values, cause] : std::vector<std::array<std::string, 3>>{
           {"ElementSpacing", "nan 1 1", R"(its line "ElementSpacing = nan 1 1" needs)"},
           {"ElementSpacing", "1 1 2,5", R"(its line "ElementSpacing = 1 1 2,5" needs)"},
           {"ElementSpacing", "1 0 1", "image spacing [1, 0, 1]"},
           {"Offset", "0 -inf 0", R"(its line "Offset)"},
           {"TransformMatrix", "1 0 0 1 0 0 0 0 1", "image direction"},
           {"DimSize", "9 7 0", "image size"},
           {"DimSize", "100000 100000 100000", "its pixel data is cut short"}}) {
    std::string edited = whole;
    const std::size_t at = whole.find(key) + key.size();
    WriteText(scratch / "bad.mha", edited.replace(at, whole.find('\n', at) - at, " = " + values));
    Fails("rotate bad.mha --angles 1,2,3 -o out.mha", "bad.mha: " + cause);
  }
}

TEST_F(BadInput, ANiftiWithNoSpacingIsRefusedUnlessThatAxisIsFlat) {
  const auto write_with = [&](const ImageView& pixels, float spacing) {
    constexpr std::size_t kSliceSpacingAt = 88;
    WriteImage(pixels, scratch / "a.nii");
    std::string bytes = ReadText(scratch / "a.nii");
    std::memcpy(&bytes[kSliceSpacingAt], &spacing, sizeof spacing);
    WriteText(scratch / "a.nii", bytes);
  };
  for (const float spacing : {0.0F, std::nanf("")}) {
    write_with(image, spacing);
    Fails("median a.nii -o out.mha", "a.nii: its spacing pixdim[3] is");
  }
  write_with(ImageView(image).Slices(0, 1), 0);
  EXPECT_EQ(Values(Read("a.nii")), Values(ImageView(image).Slices(0, 1)));
}

TEST_F(BadInput, FlagsWithBadNumbersAreNamed) {
  const std::string fdk = "fdk -p . -r in.mha --sid 1000 --sdd 1500 -o out.mha ";
  for (const std::string flag : {"--spacing", "--origin", "--arc", "--in-plane", "--hann", "--i0"})
    Fails(fdk + flag + " nan", flag);
  for (const std::string flag : {"--spacing", "--pixel-size", "--newspacing"})
    Fails(fdk + flag + " 0", flag + ": give a number above 0");
  Fails("rotate in.mha -o out.mha --angles 1,NaN,3", "--angles: NaN is not a number");
  Fails("resample in.mha -o out.mha --spacing inf", "--spacing");
  Fails("demons --fixed in.mha --moving in.mha -o out.mha --sigma nan", "--sigma");
  Fails("simulate -o out.mha --spacing -1", "--spacing");
  Fails(fdk + "--size 2000000000", "--size");
}

TEST_F(BadInput, EmptyAndMissingPlacesAreNamed) {
  std::filesystem::create_directory(scratch / "empty");
  WriteText(scratch / "nothing.mha", "");
  Fails("fdk -p empty -o out.mha", "no scanner's files in empty");
  Fails("fdk -p absent -o out.mha", "absent: No such file");
  Fails("median empty -o out.mha", "empty: it is a folder");
  Fails("median nothing.mha -o out.mha", "nothing.mha: it is damaged");
  Fails("median in.mha -o absent/out.mha", "cannot write absent/out.mha: No such file");
  Fails("median 'two  spaces.mha' -o out.mha", "two  spaces.mha: No such file");
}

TEST(FileNames, SpacesAccentsAndUpperCaseChangeNothing) {
  const Image image = RandomImage({ObliqueGrid({9, 7, 5}), PixelType::kInt16}, 1);
  const Scratch scratch;
  const std::filesystem::path folder = scratch / "Röntgen 扫描";
  std::filesystem::create_directory(folder);
  for (const std::string extension : {".mha", ".mhd", ".nrrd", ".nhdr", ".nii", ".nii.gz"}) {
    const auto name = folder / ("tête 1" + boost::to_upper_copy(extension));
    // Different pixels in each, since a.nii must not stand in for a.nii.gz.
    const Image own = RandomImage(image.Format(), extension.size());
    WriteImage(own.Format(), name,
               [&](const ImageTarget& file) { file.Write({{}, own.GetGrid().size}, own); });
    EXPECT_TRUE(SameBits(ReadImage(name), own)) << name;
    EXPECT_TRUE(ReadImageFormat(name).grid.Matches(own.GetGrid())) << name;
    EXPECT_EQ(OpenImage(name).InMemory().has_value(), extension == ".nii.gz") << name;
  }
  const Affine shift{{1, 0, 0, 0, 1, 0, 0, 0, 1}, {1.5, 2, 3}};
  for (const std::string name : {"é 1.TFM", "é 1.MAT", "é 1.H5"}) {
    WriteTransform(shift, 3, folder / name);
    EXPECT_EQ(std::get<Affine>(ReadTransform(folder / name, image.GetGrid())).offset, shift.offset);
  }
}

TEST(FileNames, AGeometryWithAByteOrderMarkAndCrLfIsTheSame) {
  const Scratch scratch;
  const ScanGeometry geometry = CircularScan({1000.5, 1500, 3}, 5);
  WriteGeometry(geometry, scratch / "g.xml");
  WriteText(scratch / "G.XML", "\xEF\xBB\xBF" + std::regex_replace(ReadText(scratch / "g.xml"),
                                                                   std::regex("\n"), "\r\n"));
  EXPECT_EQ(ReadGeometry(scratch / "G.XML").at(4).Matrix(), geometry[4].Matrix());
}

}  // namespace
}  // namespace voxcl::test
