#include "io/gzip.h"

#include <zlib.h>

#include <array>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "core/arithmetic.h"
#include "core/require.h"
#include "io/in_parallel.h"
#include "io/require_good.h"

namespace voxcl {
namespace {

// Starting each block afresh costs under 1% at this size.
constexpr std::size_t kBlockBytes = kMebibyte / 2;
constexpr std::size_t kBlocksAtOnce = 32;

struct Block {
  std::string plain;
  std::string packed;
  uLong checksum = 0;
};

// A flushed block ends on a whole byte, so blocks join into one stream.
void Pack(Block& block, bool is_last) {
  constexpr int kBareStream = -MAX_WBITS;
  constexpr int kMemoryLevel = 8;
  constexpr std::size_t kFlushBytes = 16;
  z_stream stream{};
  Require(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kBareStream, kMemoryLevel,
                       Z_DEFAULT_STRATEGY) == Z_OK,
          "there is no memory left to compress it");
  const std::unique_ptr<z_stream, int (*)(z_streamp)> end(&stream, deflateEnd);
  block.packed.resize(deflateBound(&stream, block.plain.size()) + kFlushBytes);
  stream.next_in = reinterpret_cast<Bytef*>(block.plain.data());
  stream.avail_in = block.plain.size();
  stream.next_out = reinterpret_cast<Bytef*>(block.packed.data());
  stream.avail_out = block.packed.size();
  block.checksum = crc32(0, stream.next_in, stream.avail_in);
  const int status = deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  Require(status == (is_last ? Z_STREAM_END : Z_OK) && stream.avail_out > 0, "zlib failed");
  block.packed.resize(stream.total_out);
}

}  // namespace

void Gzip(const std::filesystem::path& from, const std::filesystem::path& to) {
  // RFC 1952: the magic number, deflate, no flags or time, and an unknown system.
  constexpr std::array<char, 10> kHeader{'\x1F', '\x8B', 8, 0, 0, 0, 0, 0, 0, '\xFF'};
  const std::uintmax_t size = std::filesystem::file_size(from);
  std::ifstream input(from, std::ios::binary);
  std::ofstream output(to, std::ios::binary);
  output.write(kHeader.data(), kHeader.size());

  uLong checksum = 0;
  std::uintmax_t left = size;
  std::vector<Block> blocks;
  do {
    blocks.resize(std::clamp<std::size_t>(DivideUp(left, kBlockBytes), 1, kBlocksAtOnce));
    for (Block& block : blocks) {
      block.plain.resize(std::min<std::uintmax_t>(left, kBlockBytes));
      RequireGood(input.read(block.plain.data(), std::ssize(block.plain)));
      left -= block.plain.size();
    }
    InParallel(blocks.size(), kBlocksAtOnce, [&](std::size_t first, std::size_t end) {
      for (std::size_t at = first; at < end; ++at)
        Pack(blocks[at], left == 0 && at + 1 == blocks.size());
    });
    for (const Block& block : blocks) {
      RequireGood(output << block.packed);
      checksum = crc32_combine(checksum, block.checksum, std::ssize(block.plain));
    }
  } while (left > 0);

  for (const auto word : {static_cast<std::uint32_t>(checksum), static_cast<std::uint32_t>(size)}) {
    const auto bytes = std::bit_cast<std::array<char, 4>>(boost::endian::native_to_little(word));
    output.write(bytes.data(), bytes.size());
  }
  output.close();
  RequireGood(output);
}

}  // namespace voxcl
