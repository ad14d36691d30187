#include "io/gzip.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "core/arithmetic.h"
#include "core/require.h"
#include "io/require_good.h"

namespace voxcl {
namespace {

constexpr std::string_view kMagic = "\x1F\x8B";
constexpr std::size_t kBlockBytes = kMebibyte / 4;

std::uint8_t* Bytes(char* text) { return reinterpret_cast<std::uint8_t*>(text); }

std::size_t ReadUpTo(std::ifstream& file, std::span<char> bytes) {
  RequireGood(!file.read(bytes.data(), std::ssize(bytes)).bad());
  return file.gcount();
}

}  // namespace

void Gzip(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::ifstream input(from, std::ios::binary);
  std::ofstream output(to, std::ios::binary);
  RequireGood(input && output);
  std::string plain(kBlockBytes, 0);
  std::string packed(kBlockBytes, 0);
  std::string tables(ISAL_DEF_LVL2_DEFAULT, 0);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->level = 2;
  stream->level_buf = Bytes(tables.data());
  stream->level_buf_size = tables.size();
  while (stream->internal_state.state != ZSTATE_END) {
    if (stream->avail_in == 0) {
      stream->next_in = Bytes(plain.data());
      stream->avail_in = ReadUpTo(input, plain);
      stream->end_of_stream = input.eof() ? 1 : 0;
    }
    stream->next_out = Bytes(packed.data());
    stream->avail_out = packed.size();
    Require(isal_deflate(stream.get()) == COMP_OK, "it could not be compressed");
    RequireGood(output.write(packed.data(), std::ssize(packed) - stream->avail_out));
  }
  output.close();
  RequireGood(output);
}

bool IsGzip(const std::filesystem::path& path) {
  std::string start(kMagic.size(), 0);
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kMagic;
}

GzipReader::GzipReader(const std::filesystem::path& path)
    : file_(path, std::ios::binary),
      packed_(kBlockBytes, 0),
      state_(std::make_unique<inflate_state>()) {
  RequireGood(file_);
  isal_inflate_init(state_.get());
  state_->crc_flag = ISAL_GZIP;
  state_->next_in = Bytes(packed_.data());
}

GzipReader::~GzipReader() = default;

// ISA-L forgets a member's header if that arrives in two parts, so the buffer never runs low.
void GzipReader::Refill() {
  const std::size_t left = state_->avail_in;
  if (left >= kBlockBytes / 2 || file_.eof()) return;
  std::memmove(packed_.data(), state_->next_in, left);
  state_->next_in = Bytes(packed_.data());
  state_->avail_in += ReadUpTo(file_, std::span(packed_).subspan(left));
}

// As gzip does, this ignores padding after the last member.
bool GzipReader::FindMember() {
  if (state_->block_state != ISAL_BLOCK_FINISH) return true;
  const std::string_view rest(reinterpret_cast<char*>(state_->next_in), state_->avail_in);
  if (!rest.starts_with(kMagic)) return false;
  isal_inflate_reset(state_.get());
  return true;
}

std::size_t GzipReader::Read(std::span<char> bytes) {
  std::size_t done = 0;
  while (done < bytes.size()) {
    Refill();
    if (!FindMember()) break;
    const bool starved = state_->avail_in == 0;
    const std::size_t wanted = std::min(bytes.size() - done, kBlockBytes);
    state_->next_out = Bytes(&bytes[done]);
    state_->avail_out = wanted;
    Require(isal_inflate(state_.get()) == ISAL_DECOMP_OK, "its compressed data is damaged");
    // Without its end, a stream has no checksum to vouch for it.
    Require(!starved || state_->avail_out < wanted || state_->block_state == ISAL_BLOCK_FINISH,
            "its compressed data is cut short or damaged");
    done += wanted - state_->avail_out;
  }
  return done;
}

std::uint64_t GzipReader::Skip(std::uint64_t bytes) {
  std::string scratch(std::min<std::uint64_t>(bytes, kBlockBytes), 0);
  std::uint64_t done = 0;
  while (const std::size_t count =
             Read(std::span(scratch).first(std::min<std::uint64_t>(bytes - done, kBlockBytes)))) {
    done += count;
  }
  return done;
}

}  // namespace voxcl
