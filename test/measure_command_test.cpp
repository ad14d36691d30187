#include <voxcl/itk/image_file.h>
#include <voxcl/itk/point_file.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "command_line.h"
#include "measure_reference.h"

namespace voxcl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class MeasureCommands : public CommandLine {
 protected:
  std::vector<double> MatrixIn(const std::string& text) {
    WriteText(scratch / "m.txt", text);
    return Values(Read("m.txt"));
  }
  std::vector<Vector3> PointsIn(const std::string& text) {
    WriteText(scratch / "p.txt", text);
    return ReadPoints(scratch / "p.txt", 2);
  }
};

TEST_F(MeasureCommands, MatricesAreReadAsSavedOrRefusedByTheirLine) {
  for (const char* text :
       {"1.5 -2 3\n4 5 6", "  1.5e0   -2  +3 \r\n\r\n 4 5 6\r\n", "1.5\t-2\t3\t\n4\t5\t6\t\n",
        "\xEF\xBB\xBF\"a\",\"b\",\"c\"\n1.5, -2, 3\n4,5,6\n,,\n",
        "\t1.5\t\t-2\t3 # top\n\t4\t\t5\t6\n", "Frame\nA;B;C\n1,5;-2;3\n4;5;6\n",
        "# 3 columns\n% by 2\n1.5,\t-2,\t3\n4,\t5,\t6\n", "\"1,5\",-2,3\n4,5,6\n"}) {
    EXPECT_THAT(MatrixIn(text), ElementsAre(1.5, -2, 3, 4, 5, 6)) << text;
    EXPECT_THAT(Read("m.txt").GetGrid().size, ElementsAre(3, 2, 1));
  }
  EXPECT_TRUE(std::isnan(MatrixIn("NaN nan\n1 2\n").at(0)));
  EXPECT_EQ(MatrixIn("0 1 2\n3 4 5\n").size(), 6);
  EXPECT_REFUSED(MatrixIn("1 2 3\n\n4 5\n"), FileError, "line 3 has 2 values");
  EXPECT_REFUSED(MatrixIn("1,,3\n4,5,6\n"), FileError, "line 1");
  EXPECT_REFUSED(MatrixIn("1;2\n1,234;5\n"), FileError, "line 2 has \"1,234\", whose comma");
  EXPECT_REFUSED(MatrixIn("1,5;2\n1.234;5\n"), FileError, "line 2");
  EXPECT_REFUSED(MatrixIn("1O 2O\n3 4\n"), FileError, "line 1");
  EXPECT_REFUSED(MatrixIn("0,1,2\n7,3,9\n"), FileError, "line 1 counts the columns");
  EXPECT_REFUSED(MatrixIn(",a,b\n0,3,9\n"), FileError, "number the rows");
  EXPECT_REFUSED(MatrixIn("2,3\n,\n4,5\n"), FileError, "line 2 has only empty cells");
  EXPECT_REFUSED(MatrixIn("None,N/A\n4,5\n"), FileError, "line 1");
  EXPECT_REFUSED(MatrixIn("\n"), FileError, "no numbers");
}

TEST_F(MeasureCommands, PointsFollowTheirHeader) {
  for (const char* text :
       {"1.5 2\n3 4\n", "X (px)\tY (px)\n1.5\t2\n3\t4\n", "row,col\n2,1.5\n4,3\n",
        "u;v\n1,5;2\n3;4\n", "id,ref_y,ref_x\n1,2,1.5\n2,4,3\n", "Lenslets\nx y\n1.5 2\n3 4\n",
        "# columns: y x\n# made today\n2 1.5\n4 3\n", "cy,cx\npx,px\n2,1.5\n4,3\n",
        "Spots in x and y\n1.5 2\n,\n3 4\n", "Column1,Column2\n1.5,2\n3,4\n",
        "y,x\n[px],[px]\n2,1.5\n4,3\n", "x,y,dx,dy,flux,status\n1.5,2,0,0,9,ok\n3,4,0,0,9,ok\n",
        "X (px)  Y (px)\n1.5 2\n3 4\n"}) {
    EXPECT_THAT(PointsIn(text), ElementsAre(Vector3{1.5, 2, 0}, Vector3{3, 4, 0})) << text;
  }
  EXPECT_REFUSED(PointsIn("0,1\n1.5,2\n"), FileError, "line 1 counts the columns");
  EXPECT_REFUSED(PointsIn("# First y then x\n1 2\n"), FileError, "y before x");
  EXPECT_REFUSED(PointsIn("axis-0,axis-1\n1,2\n"), FileError, "array axes");
  EXPECT_REFUSED(PointsIn("1 2 3\n"), FileError, "line 1 has 3 values");
  EXPECT_REFUSED(PointsIn("1,5,2,5\n"), FileError, "line 1");
  EXPECT_REFUSED(PointsIn("x0,y0,x1,y1\n1,2,3,4\n"), FileError, "header");
  EXPECT_REFUSED(PointsIn("1 2\nnan 2\n"), FileError, "line 2");
}

TEST_F(MeasureCommands, CentroidWritesCsvAndJsonInFullPrecision) {
  WriteText(scratch / "f.dat", "0 0 0 0 0 0\n0 2 1 0 0 0\n0 0 0 0 0 0\n");
  WriteText(scratch / "p.csv", "x,y\n1,1\n4,1\n40,1\n");
  const std::string command = "centroid f.dat --reference p.csv --radius 1 ";
  EXPECT_THAT(Succeeds(command + "-o s.csv --preview s.png").error, HasSubstr("status off_image"));
  const std::string table = ReadText(scratch / "s.csv");
  EXPECT_THAT(table, testing::MatchesRegex(
                         "x,y,dx,dy,flux,status\n1.33333333[0-9]+,1,0.3333333[0-9]+,0,3,ok\n"
                         "nan,nan,nan,nan,0,empty\nnan,nan,nan,nan,0,off_image\n"));
  EXPECT_EQ(Succeeds(command).out, table);
  EXPECT_EQ(Read("s.png").Format().components, 3);
  Succeeds(command + "--threshold 1 -o s.json");
  EXPECT_THAT(
      ReadText(scratch / "s.json"),
      HasSubstr(R"({"x": 1, "y": 1, "dx": 0, "dy": 0, "flux": 1, "status": "ok", "frame": 0},)"
                "\n  {\"x\": null,"));
  Fails(command + "-o f.raw", "gets a table");
  Fails(command + "-o p.csv", "overwrite");
  Fails(command + "--reference-image f.dat", "excludes");
  Fails("centroid f.dat --radius 1", "--reference");
}

TEST_F(MeasureCommands, CentroidTakesAStackADarkFrameAndAReferenceFrame) {
  const ImageFormat format{{{40, 21, 1}}};
  WriteImage(SpotFrame(format, {{10, 10}, {30, 10}}, 1.5, 200, 50), scratch / "flat.mha");
  WriteImage(SpotFrame({{{40, 21, 3}}}, {}, 1, 0, 50), scratch / "dark.mha");
  WriteImage(SpotFrame({{{40, 21, 2}}}, {{10.5, 9}, {29, 10.25}}, 1.5, 200, 50), scratch / "s.mha");
  const std::string table = Succeeds(
                                "centroid s.mha --reference-image flat.mha --dark dark.mha "
                                "--radius 8 --write-reference p.csv -o s.csv")
                                .error;
  EXPECT_THAT(table, HasSubstr("found 2"));
  EXPECT_THAT(ReadText(scratch / "s.csv"),
              testing::AllOf(HasSubstr("status,frame\n"), testing::EndsWith(",ok,1\n")));
  EXPECT_THAT(ReadPoints(scratch / "p.csv", 2)[1],
              testing::Pointwise(testing::DoubleNear(1e-4), {30, 10, 0}));
  EXPECT_THAT(ReadPoints(scratch / "s.csv", 2).at(3),
              testing::Pointwise(testing::DoubleNear(1e-3), {29.0, 10.25, 0.0}));
}

TEST_F(MeasureCommands, StatsAndMedian) {
  WriteText(scratch / "m.csv", "2,4,4,4\n5,5,7,9\nnan,1,1,1\n");
  WriteText(scratch / "mask.csv", "1,1,1,1\n1,1,1,1\n1,0,0,0\n");
  EXPECT_EQ(
      Succeeds("stats m.csv --mask mask.csv --histogram 2 --range 3,7 --json").out,
      R"({"count": 8, "sum": 40, "mean": 5, "std": 2, "min": 2, "max": 9, "min_index": [0, 0], )"
      R"("max_index": [3, 1], "nan_count": 1, "histogram": {"edges": [3, 5, 7], )"
      R"("counts": [3, 3], "below": 1, "above": 1}})"
      "\n");
  EXPECT_THAT(Succeeds("stats m.csv --region 0,0,4,2").out, HasSubstr("std    2 (divided by N)"));
  EXPECT_THAT(Succeeds("stats m.csv --region 0,2,1,1 --json").out, HasSubstr(R"("mean": null)"));
  Fails("stats m.csv --region 0,0,5,1", "not all within");
  Fails("stats m.csv --region 0,0,0,1,1,1", "4 numbers");

  const Image image = RandomImage({ObliqueGrid({19, 8, 5}), PixelType::kInt16}, 1);
  WriteImage(image, scratch / "in.mha");
  Succeeds("median in.mha --radius 1 -o out.mha");
  EXPECT_EQ(Values(Read("out.mha")), ItkMedian(image, {1, 1, 1}));
  EXPECT_TRUE(Read("out.mha").GetGrid().Matches(image.GetGrid()));
  EXPECT_EQ(Succeeds("stats in.mha --median 1").out, Succeeds("stats out.mha").out);
  Fails("median in.mha -o out.csv", "one slice");
  for (const PixelType type : {PixelType::kUInt8, PixelType::kFloat64}) {
    const Image matrix = FromValues({ObliqueGrid({3, 2, 1}, 2), type}, {0, 1, 2, 7, 1.0 / 3, 9});
    WriteImage(matrix, scratch / "in.txt");
    Succeeds("median in.txt --radius 0 -o out.csv");
    EXPECT_EQ(Values(Read("out.csv")), Values(matrix));
  }
  Fails("median in.mha --radius 1,2 -o out.mha", "1 or 3 values");
}

TEST_F(MeasureCommands, FindsTheLensletsOfARealSensor) {
  SKIP_WITHOUT_DATA();
  const auto file = [](const char* name) { return Quoted(DataFolder() / "shack_hartmann" / name); };
  Succeeds("centroid " + file("frame.tif") + " --reference-image " + file("reference.tif") +
           " --dark " + file("dark.tif") +
           " --radius 12 --relative-threshold 0.1 --write-reference p.csv -o s.csv");
  const std::vector<Vector3> lenslets = ReadPoints(scratch / "p.csv", 2);
  ASSERT_EQ(lenslets.size(), 127);
  // The first row has 7 lenslets, 300 um apart on pixels of 7.4 um.
  EXPECT_NEAR((lenslets[6][0] - lenslets[0][0]) / 6, 300 / 7.4, 0.3);
  const std::vector<Vector3> spots = ReadPoints(scratch / "s.csv", 2);
  for (std::size_t at = 0; at < 127; ++at) {
    EXPECT_LT(std::hypot(spots.at(at)[0] - lenslets[at][0], spots[at][1] - lenslets[at][1]), 4);
  }
}

struct Star {
  PixelPoint plain;
  PixelPoint windowed;
  double half_light_radius;
};

/// Those that Source Extractor did not flag as blended, crowded or cut.
std::vector<Star> IsolatedStars() {
  std::vector<Star> stars;
  std::istringstream catalogue(ReadText(DataFolder() / "sky" / "image.cat"));
  for (std::string line; std::getline(catalogue, line);) {
    std::istringstream words(line);
    const std::vector<double> row{std::istream_iterator<double>(words), {}};
    if (row.size() == 21 && row[20] == 0 && row[18] > 0)
      stars.push_back({{row[1] - 1, row[2] - 1}, {row[3] - 1, row[4] - 1}, row[18]});
  }
  return stars;
}

TEST_F(MeasureCommands, WindowedCentroidsOfRealStarsAgreeWithSourceExtractors) {
  SKIP_WITHOUT_DATA();
  const std::vector<Star> stars = IsolatedStars();
  ASSERT_EQ(stars.size(), 52);
  std::vector<Vector3> references;
  std::string sigmas;
  for (const Star& star : stars) {
    references.push_back({std::round(star.plain[0]), std::round(star.plain[1]), 0});
    sigmas += std::to_string(2 * star.half_light_radius / 2.35) + "\n";
  }
  WritePoints(references, 2, scratch / "p.csv");
  WriteText(scratch / "sigmas.txt", sigmas);
  Succeeds("centroid " + Quoted(DataFolder() / "sky" / "image.tif") +
           " --reference p.csv --radius 8 --background 6856 --windows sigmas.txt -o s.csv");
  const std::vector<Vector3> found = ReadPoints(scratch / "s.csv", 2);
  std::vector<double> misses;
  misses.reserve(stars.size());
  for (std::size_t at = 0; at < stars.size(); ++at) {
    misses.push_back(
        std::hypot(found.at(at)[0] - stars[at].windowed[0], found[at][1] - stars[at].windowed[1]));
  }
  std::ranges::sort(misses);
  EXPECT_LT(misses[misses.size() / 2], 0.005);
  EXPECT_LT(misses[misses.size() * 3 / 4], 0.05);
}

}  // namespace
}  // namespace voxcl::test
