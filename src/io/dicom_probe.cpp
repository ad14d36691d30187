#include "io/dicom_probe.h"

#include <gdcmMediaStorage.h>

#include <fstream>
#include <string>
#include <string_view>

namespace voxcl {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kPreamble = 128;
constexpr std::size_t kChunk = 65536;
// From the start of the pixels' tag to their first byte, at most.
constexpr std::size_t kElementHeader = 12;

std::string ReadUpTo(std::ifstream& file, std::size_t count) {
  std::string bytes(count, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(count));
  bytes.resize(file.gcount());
  return bytes;
}

bool ReachesPixels(std::ifstream& file, std::string bytes) {
  while (true) {
    // The tag in little-endian files, then in big-endian ones.
    for (const std::string_view tag : {"\xE0\x7F\x10\0"sv, "\x7F\xE0\0\x10"sv}) {
      const std::size_t at = bytes.find(tag);
      if (at != std::string::npos && at + kElementHeader < bytes.size()) return true;
    }
    if (!file) return false;
    bytes = bytes.substr(bytes.size() - kElementHeader) + ReadUpTo(file, kChunk);
  }
}

bool NamesAnotherClass(const std::string& start) {
  constexpr std::string_view kClassTag = "\x02\0\x02\0UI"sv;
  const std::size_t at = start.find(kClassTag);
  const std::size_t value = at + kClassTag.size() + 2;
  if (at == std::string::npos || value > start.size()) return false;
  const auto length = static_cast<unsigned char>(start[value - 2]);
  return value + length <= start.size() &&
         !gdcm::MediaStorage::IsImage(
             gdcm::MediaStorage::GetMSType(start.substr(value, length).c_str()));
}

}  // namespace

DicomKind ProbeDicom(const std::filesystem::path& path) {
  constexpr std::string_view kMagic = "DICM";
  constexpr std::string_view kDeflated = "1.2.840.10008.1.2.1.99";
  std::ifstream file(path, std::ios::binary);
  const std::string start = ReadUpTo(file, kChunk);
  if (start.size() < kPreamble || start.compare(kPreamble, kMagic.size(), kMagic) != 0)
    return DicomKind::kNotDicom;
  if (ReachesPixels(file, start)) return DicomKind::kImage;
  if (NamesAnotherClass(start)) return DicomKind::kOther;
  return start.contains(kDeflated) ? DicomKind::kImage : DicomKind::kCutShort;
}

}  // namespace voxcl
