#include "io/raw_pixels.h"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cmath>
#include <fstream>

#include "core/arithmetic.h"
#include "core/pixel_traits.h"
#include "core/regions.h"
#include "core/require.h"
#include "io/in_parallel.h"
#include "io/require_good.h"

namespace voxcl {
namespace {

constexpr std::size_t kParallelBytes = 16 * kMebibyte;

/// The bytes of a file from the first pixel of a box to its last, in one slice.
class Span {
 public:
  Span(const RawPixels& raw, const Region& region, std::ios::openmode mode)
      : raw_(raw),
        region_(region),
        format_(raw.format.Part(Layers(region, 2, 0, 1))),
        stream_(raw.file, mode | std::ios::in | std::ios::binary) {
    if (region.size[0] < raw.format.grid.size[0]) with_gaps_.resize(format_.Bytes());
  }

  bool Read(std::size_t z, const MutableImageView& slice) {
    Seek(z).read(with_gaps_.empty() ? static_cast<char*>(slice.data) : with_gaps_.data(), Bytes());
    if (!with_gaps_.empty()) CopyPixels({format_, with_gaps_.data()}, slice);
    return stream_.good();
  }

  // Reading the gaps and writing them back is faster than a write for each row.
  bool Write(std::size_t z, const ImageView& slice) {
    const auto* bytes = static_cast<const char*>(slice.data);
    if (!with_gaps_.empty()) Seek(z).read(with_gaps_.data(), Bytes());
    if (!with_gaps_.empty() || slice.format.RowPitch() != format_.RowPitch()) {
      with_gaps_.resize(format_.Bytes());
      CopyPixels(slice, {format_, with_gaps_.data()});
      bytes = with_gaps_.data();
    }
    return Seek(z).write(bytes, Bytes()).good();
  }

  bool Close() {
    stream_.close();
    return stream_.good();
  }

 private:
  [[nodiscard]] std::streamsize Bytes() const {
    return static_cast<std::streamsize>(format_.Bytes());
  }

  std::fstream& Seek(std::size_t z) {
    const std::uint64_t start = raw_.slices[region_.first[2] + z] +
                                raw_.format.Offset({region_.first[0], region_.first[1], 0});
    stream_.seekg(static_cast<std::streamoff>(start));
    return stream_;
  }

  const RawPixels& raw_;
  Region region_;
  ImageFormat format_;
  std::fstream stream_;
  std::vector<char> with_gaps_;
};

}  // namespace

void RawPixels::Decode(const MutableImageView& pixels) const {
  const bool swaps = big_endian != (boost::endian::order::native == boost::endian::order::big);
  WithPixel(pixels.format.type, [&](auto pixel) {
    using Pixel = decltype(pixel);
    auto* first = static_cast<Pixel*>(pixels.data);
    Pixel* end = first + pixels.format.grid.VoxelCount() * pixels.format.components;
    if (swaps)
      std::for_each(first, end, [](Pixel& value) { boost::endian::endian_reverse_inplace(value); });
    if (zeroes_non_finite && std::is_floating_point_v<Pixel>)
      std::replace_if(first, end, [](Pixel value) { return !std::isfinite(value); }, 0);
  });
}

void RawPixels::Read(const Region& region, const MutableImageView& pixels) const {
  InParallel(
      region.size[2], pixels.format.Bytes() / kParallelBytes,
      [&](std::size_t first, std::size_t end) {
        Span span(*this, region, std::ios::in);
        for (std::size_t z = first; z < end; ++z) {
          const MutableImageView slice = pixels.Part(Layers(pixels.format.grid.Whole(), 2, z, 1));
          Require(span.Read(z, slice), "it changed or became unreadable while it was being read");
          Decode(slice);
        }
      });
}

void RawPixels::Write(const Region& region, const ImageView& pixels) const {
  Span span(*this, region, std::ios::out);
  bool good = true;
  for (std::size_t z = 0; good && z < region.size[2]; ++z)
    good = span.Write(z, pixels.Slices(z, 1));
  RequireGood(good && span.Close());
}

}  // namespace voxcl
