#include <voxcl/itk/image_file.h>
#include <voxcl/itk/projection_files.h>

#include <algorithm>

#include <limits>
#include <random>

#include "support.h"

namespace voxcl::test {
namespace {

Region RandomBox(const Size3& size, std::mt19937& random) {
  Region box;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    box.first[axis] = random() % 3 == 0 ? 0 : random() % size[axis];
    box.size[axis] = size[axis] - box.first[axis] -
                     (random() % 3 == 0 ? 0 : random() % (size[axis] - box.first[axis]));
  }
  return box;
}

void ExpectSameBoxes(const ImageSource& source, const ImageView& whole) {
  std::mt19937 random(1);
  for (int round = 0; round < 12; ++round) {
    const Region box = RandomBox(whole.format.grid.size, random);
    EXPECT_TRUE(SameBits(source.Read(box), ImageSource(whole).Read(box)))
        << testing::PrintToString(box.first);
  }
}

TEST(FilePieces, BoxesAreWhatTheWholeFileHas) {
  const Scratch scratch;
  for (const std::string name :
       {"a.mha", "a.mhd", "a.nrrd", "a.nii", "a.tif", "b.nii.gz", "a.nhdr"}) {
    for (const PixelType type : {PixelType::kUInt16, PixelType::kFloat32}) {
      SCOPED_TRACE(name);
      Image image = RandomImage({{{37, 23, 11}}, type}, 2);
      if (type == PixelType::kFloat32)
        std::fill_n(image.Data<float>() + 999, 3000, std::numeric_limits<float>::quiet_NaN());
      WriteImage(image, scratch / name);
      const ImageSource source = OpenImage(scratch / name);
      ExpectSameBoxes(source, ReadImage(scratch / name));
      if (name != "a.tif") {
        EXPECT_EQ(source.InMemory().has_value(), name == "b.nii.gz");
      }
    }
  }
}

TEST(FilePieces, OtherByteOrdersSkippedHeadersAndLaterVolumesAreFollowed) {
  const Scratch scratch;
  std::string bytes;
  for (int value = 0; value < 5 * 4 * 3 * 2 * 2; ++value) bytes += static_cast<char>(value);
  const std::string meta =
      "ObjectType = Image\r\nNDims = 4\r\nDimSize = 5 4 3 2\r\nElementType = "
      "MET_SHORT\r\nBinaryData = True\r\nBinaryDataByteOrderMSB = True\r\n";
  WriteText(scratch / "a.mha", meta + "ElementDataFile = LOCAL\r\n" + bytes + "trailing");
  WriteText(scratch / "a.mhd", meta + "HeaderSize = 3\nElementDataFile = a b.raw\n");
  WriteText(scratch / "b.mhd", meta + "HeaderSize = -1\nElementDataFile = a b.raw\n");
  WriteText(scratch / "a b.raw", "abc" + bytes);
  WriteText(scratch / "a.nrrd",
            "NRRD0004\ntype: short\ndimension: 4\nsizes: 5 4 3 2\nendian: big\nencoding: raw\n\n" +
                bytes);
  for (const char* name : {"a.mha", "a.mhd", "b.mhd", "a.nrrd"}) {
    SCOPED_TRACE(name);
    const ImageSource source = OpenImage(scratch / name, 1);
    EXPECT_FALSE(source.InMemory());
    ExpectSameBoxes(source, ReadImage(scratch / name, 1));
  }
  WriteText(scratch / "a b.raw", bytes);
  EXPECT_REFUSED(OpenImage(scratch / "a.mhd", 0), FileError, "cut short");
}

TEST(FilePieces, WritingInPiecesGivesTheSameFile) {
  const Scratch pieces;
  const Scratch whole;
  for (const std::string name : {"a.mha", "a.mhd", "a.nrrd", "c.nhdr", "a.nii", "b.nii.gz"}) {
    for (const Grid& grid : {ObliqueGrid({37, 23, 11}), ObliqueGrid({37, 23, 1}, 2)}) {
      const Image image = RandomImage({grid, PixelType::kInt16}, 4);
      WriteImage(image, whole / name);
      WriteImage(image.Format(), pieces / name, [&](const ImageTarget& file) {
        const std::size_t slices = grid.size[2];
        for (const Region& box :
             {Region{{20, 0, 0}, {17, 9, slices}}, Region{{0, 9, 0}, {37, 14, slices}},
              Region{{0, 0, 0}, {20, 9, slices}}})
          file.Write(box, ImageView(image).Part(box));
      });
      EXPECT_EQ(ReadText(pieces / name), ReadText(whole / name)) << name;
      EXPECT_TRUE(SameBits(ReadImage(pieces / name), image)) << name;
    }
  }
  EXPECT_EQ(pieces.Names(), whole.Names());
}

TEST(FilePieces, ACompressedFileIsOneGzipStreamOfThePlainOne) {
  const Scratch scratch;
  // With its header of 352 bytes, the first ends on a block's edge.
  for (const Size3& size : {Size3{16373, 32, 1}, Size3{271, 263, 257}}) {
    const Image image = RandomImage({{size}, PixelType::kUInt8}, 5);
    WriteImage(image, scratch / "a.nii");
    WriteImage(image, scratch / "b.nii.gz");
    EXPECT_TRUE(SameBits(ReadImage(scratch / "b.nii.gz"), image));
    const std::string compare = "cd '" + scratch.Path().string() +
                                "' && gzip -t b.nii.gz && gzip -dc b.nii.gz | cmp - a.nii";
    EXPECT_EQ(std::system(compare.c_str()), 0);
  }
  EXPECT_THAT(scratch.Names(), testing::ElementsAre("a.nii", "b.nii.gz"));
}

TEST(FilePieces, FilesFromOtherCompressorsAreRead) {
  const Scratch scratch;
  for (const std::size_t components : {1, 3}) {
    const Image image = RandomImage({{{53, 47, 41}}, PixelType::kFloat32, components}, 7);
    WriteImage(image, scratch / "a.nii");
    for (const std::string pack :
         {"gzip -9c a.nii", "cat a.nii", "(gzip -c a.nii; head -c 999 /dev/zero)",
          "split -b 9001 --filter=gzip a.nii",
          "(head -c 99 a.nii | gzip; gzip </dev/null; tail -c +100 a.nii | gzip -1)"}) {
      const std::string command = "cd '" + scratch.Path().string() + "' && " + pack + " >b.nii.gz";
      ASSERT_EQ(std::system(command.c_str()), 0);
      EXPECT_TRUE(SameBits(ReadImage(scratch / "b.nii.gz"), image)) << pack;
    }
  }
}

TEST(FilePieces, AFlippedBitOrALostChecksumInACompressedFileIsRefused) {
  const Scratch scratch;
  WriteImage(RandomImage({{{61, 53, 47}}, PixelType::kUInt8}, 6), scratch / "a.nii.gz");
  const std::string whole = ReadText(scratch / "a.nii.gz");
  for (const std::size_t at : {whole.size() / 2, whole.size() - 20, whole.size() - 6}) {
    std::string damaged = whole;
    damaged[at] ^= 4;
    WriteText(scratch / "a.nii.gz", damaged);
    EXPECT_REFUSED(ReadImage(scratch / "a.nii.gz"), FileError, "damaged");
  }
  WriteText(scratch / "a.nii.gz", whole.substr(0, whole.size() - 8));
  EXPECT_REFUSED(ReadImage(scratch / "a.nii.gz"), FileError, "cut short");
}

TEST(FilePieces, AFailureLeavesTheOldFile) {
  const Scratch scratch;
  WriteText(scratch / "a.mha", "old");
  const auto fail = [](const ImageTarget& /*file*/) { throw InvalidArgument("stopped"); };
  EXPECT_REFUSED(WriteImage({{{9, 9, 9}}}, scratch / "a.mha", fail), InvalidArgument, "stopped");
  EXPECT_REFUSED(WriteImage({{{90000, 90000, 90000}}}, scratch / "a.mha", fail), FileError,
                 "no space left");
  EXPECT_REFUSED(WriteImage({{{30000, 30000, 30000}}}, scratch / "a.vtk", fail), FileError,
                 "a .vtk file cannot be written in pieces");
  EXPECT_EQ(ReadText(scratch / "a.mha"), "old");
  EXPECT_THAT(scratch.Names(), testing::ElementsAre("a.mha"));
}

TEST(FilePieces, EditedProjectionsDoNotDependOnTheBox) {
  const Scratch scratch;
  std::vector<std::filesystem::path> files;
  for (const std::string name : {"a.mha", "b.nii.gz", "c.nrrd"}) {
    files.push_back(scratch / name);
    WriteImage(RandomImage({{{41, 53, 4}}, PixelType::kInt32}, name[0]), files.back());
  }
  ReadOptions edits;
  edits.lower_crop = {2, 3, 1};
  edits.upper_crop = {1, 2, 2};
  edits.median_radius = {1, 2};
  edits.binning = {2, 3};
  for (const ReadOptions& options : {ReadOptions{}, edits}) {
    const ProjectionFiles scan(files, options);
    ExpectSameBoxes(scan.Source(), scan.Read(0, scan.Format().grid.size[2]));
  }
}

}  // namespace
}  // namespace voxcl::test
