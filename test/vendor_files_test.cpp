// Scanners' own formats, written here from their descriptions.

#include <voxcl/itk/image_file.h>
#include <voxcl/itk/projection_files.h>

#include <cmath>
#include <cstdint>

#include "command_line.h"

namespace voxcl::test {
namespace {

using std::int32_t;
using std::uint16_t;

template <class... Numbers>
std::string Bytes(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

std::string Counted(const std::string& bytes) {
  return Bytes(static_cast<int32_t>(bytes.size())) + bytes;
}

/// The 2-bit codes, and the pixels.
std::pair<std::string, std::string> Compress(const std::vector<double>& pixels, std::size_t width) {
  std::string codes((pixels.size() - width) / 4, '\0');
  std::string data;
  for (std::size_t at = 0; at <= width; ++at) data += Bytes(static_cast<int32_t>(pixels[at]));
  for (std::size_t index = 0, at = width + 1; at < pixels.size(); ++index, ++at) {
    const auto difference =
        static_cast<int32_t>(pixels[at] - pixels[at - 1] - pixels[at - width] + pixels[index]);
    const unsigned code = static_cast<unsigned>(std::abs(difference) > 127) +
                          static_cast<unsigned>(std::abs(difference) > 32767);
    codes[index / 4] =
        static_cast<char>(static_cast<unsigned char>(codes[index / 4]) | code << (index % 4 * 2));
    data += Bytes(difference).substr(0, 1U << code);
  }
  return {codes, data};
}

constexpr int32_t kSide = 48;
constexpr double kPitch = 409.6 / kSide;

std::string Xim(const std::vector<double>& pixels, const ViewGeometry& view) {
  const auto [codes, data] = Compress(pixels, kSide);
  const std::map<std::string, double> properties{{"KVSourceRtn", 180 - view.gantry_angle},
                                                 {"KVSourceVrt", 100},
                                                 {"KVDetectorVrt", -50},
                                                 {"KVDetectorLat", view.projection_offset_x / 10},
                                                 {"KVDetectorLng", 3.4e38},
                                                 {"PixelWidth", kPitch / 10},
                                                 {"PixelHeight", kPitch / 10}};
  std::string file = std::string("VMS.XI\0\0", 8) + Bytes(0, kSide, kSide, 20, 4, 1) +
                     Counted(codes) + Counted(data) +
                     Bytes(0, 0, static_cast<int32_t>(properties.size() + 1)) + Counted("Note") +
                     Bytes(2) + Counted("text");
  for (const auto& [name, value] : properties) file += Counted(name) + Bytes(1, value);
  return file;
}

std::string Hnd(const std::vector<double>& pixels, const ViewGeometry& view) {
  const auto [codes, data] = Compress(pixels, kSide);
  std::string file = std::string(1024, '\0') + codes + data;
  const auto put = [&](std::size_t at, const std::string& bytes) {
    file.replace(at, bytes.size(), bytes);
  };
  put(32, Bytes(static_cast<int32_t>(file.size())));
  put(120, Bytes(kSide, kSide));
  put(176, Bytes(100.0, 150.0));
  put(288, Bytes(view.projection_offset_x / 10));
  put(352, Bytes(kPitch, kPitch));
  put(432, Bytes(view.gantry_angle));
  return file;
}

std::string His(const std::vector<double>& pixels, const ViewGeometry& /*view*/) {
  std::string file = Bytes<uint16_t, uint16_t, uint16_t, int32_t>(0x7000, 68, 100, 0);
  for (const int field : {32, 1, 1, kSide, kSide, 1}) file += Bytes(static_cast<uint16_t>(field));
  file.resize(100);
  for (const double pixel : pixels) file += Bytes(static_cast<uint16_t>(65536 - pixel));
  return file;
}

class VendorFiles : public CommandLine {
 protected:
  /// Calls write(view, counts) for each view of an off-centre ball of density 0.02.
  template <class Write>
  void Scan(double air, Write&& write) {
    const Image exact = Project({{0.02, {30, 0, -20}, {50, 50, 50}}}, geometry, detector);
    for (std::size_t view = 0; view < geometry.size(); ++view) {
      std::vector<double> counts = Values(ImageView(exact).Slices(view, 1));
      for (double& value : counts) value = std::round(air * std::exp(-value));
      write(view, counts);
    }
  }

  template <class Encode>
  void ScanTo(const std::string& extension, double air, Encode&& encode) {
    Scan(air, [&](std::size_t view, const std::vector<double>& counts) {
      WriteText(scratch / ("Proj_" + std::to_string(1000 + view) + extension),
                encode(counts, geometry[view]));
    });
  }

  std::string FindsTheBall(const std::string& arguments) {
    std::string out =
        Succeeds("fdk -o ball.mha --size 3 --spacing 20 --origin 10,-20,-40 " + arguments).out;
    EXPECT_THAT(Values(Read("ball.mha")), testing::Each(testing::DoubleNear(0.02, 0.001)));
    return out;
  }

  void RefusesACutFile(const std::string& name, const std::string& arguments) {
    std::filesystem::resize_file(scratch / name, std::filesystem::file_size(scratch / name) - 9);
    Fails("fdk -o ball.mha " + arguments, name + ": it is cut short");
  }

  ScanGeometry geometry = CircularScan({1000, 1500, 20, 0, 0, 0, 0, -130}, 90, -360);
  Grid detector = Grid::Centred({kSide, kSide, 1}, {kPitch, kPitch, 1});
};

TEST_F(VendorFiles, AnXimFolderNeedsNothingElse) {
  ScanTo(".xim", 139000, Xim);
  WriteText(scratch / "Proj_2000.xim", std::string("VMS.XI\0\0", 8) + Bytes(0, 0, 0));
  EXPECT_THAT(FindsTheBall("-p ."), testing::AllOf(testing::HasSubstr("I0 = 139000, estimated"),
                                                   testing::HasSubstr("half-fan")));
  std::filesystem::remove(scratch / "Proj_2000.xim");
  RefusesACutFile("Proj_1077.xim", "-p .");
}

TEST_F(VendorFiles, AnHndFolderNeedsNothingElse) {
  ScanTo(".hnd", 139000, Hnd);
  FindsTheBall("-p .");
  RefusesACutFile("Proj_1077.hnd", "-p .");
}

TEST_F(VendorFiles, HisFilesCountDownwardsAndAreCropped) {
  ScanTo(".his", 60000, His);
  WriteGeometry(geometry, scratch / "g.xml");
  FindsTheBall("-p . -g g.xml");
  EXPECT_EQ(ProjectionFiles({scratch / "Proj_1000.his"}).Format().grid.size, (Size3{40, 40, 1}));
  RefusesACutFile("Proj_1077.his", "-p . -g g.xml");
}

TEST_F(VendorFiles, ANikonHeaderDescribesItsFolderAndAnOffsetAxisIsFound) {
  geometry = CircularScan({1000, 1500, -3, 0, 0, 0, 0, 12}, 91, -364);
  Grid plain{detector.size};
  plain.dimension = 2;
  Scan(60000, [&](std::size_t view, const std::vector<double>& counts) {
    WriteImage(FromValues({plain, PixelType::kUInt16}, counts),
               scratch / ("a+b_" + std::to_string(1001 + view) + ".tif"));
  });
  WriteText(
      scratch / "a+b.xtekct",
      "\xEF\xBB\xBF[XTekCT]\r\nName=a+b\r\nVoxelsX=9\r\nVoxelsY=9\r\nVoxelsZ=7\r\nVoxelSizeX="
      "5\r\nVoxelSizeY=5\r\n"
      "VoxelSizeZ=5\r\nSrcToObject=1000\r\nSrcToDetector = 1500\r\nDetectorPixelSizeX=8.53333\r\n"
      "DetectorPixelSizeY=8.53333\r\nCentreOfRotationTop=8\r\nWhiteLevel=60000.0\r\nProjections="
      "90\r\n"
      "DetectorPixelsX=48\r\nDetectorPixelsY=48\r\nInitialAngle=3\r\nAngularStep=4\r\n");
  EXPECT_THAT(FindsTheBall("-p ."), testing::HasSubstr("white level"));
  Succeeds("fdk -g a+b.xtekct -o own.mha --write-geometry g.xml");
  EXPECT_EQ(Read("own.mha").GetGrid().size, (Size3{9, 7, 9}));
  EXPECT_NEAR(OffsetAcrossAxis(ReadGeometry(scratch / "g.xml")), 12, 1);
}

}  // namespace
}  // namespace voxcl::test
