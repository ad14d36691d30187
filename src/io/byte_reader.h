#pragma once

#include <boost/endian/conversion.hpp>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

#include "core/require.h"

namespace voxcl {

/// Reads a little-endian file. Going past its end is an InvalidArgument.
class ByteReader {
 public:
  explicit ByteReader(const std::filesystem::path& path) : stream_(path, std::ios::binary) {
    std::error_code error;
    size_ = std::filesystem::file_size(path, error);
    Require(!error, "{}", error.message());
  }

  [[nodiscard]] std::size_t Size() const { return size_; }
  [[nodiscard]] std::size_t Position() const { return position_; }

  void Seek(std::size_t position) {
    Require(position <= size_, "it is cut short or damaged");
    position_ = position;
    stream_.seekg(static_cast<std::streamoff>(position));
  }

  void Skip(std::size_t bytes) { Seek(position_ + bytes); }

  std::string Bytes(std::size_t count) {
    Require(count <= size_ - position_, "it is cut short or damaged");
    std::string bytes(count, '\0');
    Require(stream_.read(bytes.data(), static_cast<std::streamsize>(count)).good(),
            "it could not be read");
    position_ += count;
    return bytes;
  }

  template <class Value>
  static Value Load(const char* bytes) {
    return boost::endian::endian_load<Value, sizeof(Value), boost::endian::order::little>(
        reinterpret_cast<const unsigned char*>(bytes));
  }

  template <class Value>
  Value Next() {
    return Load<Value>(Bytes(sizeof(Value)).data());
  }

  template <class Value>
  Value At(std::size_t position) {
    Seek(position);
    return Next<Value>();
  }

 private:
  std::ifstream stream_;
  std::size_t size_ = 0;
  std::size_t position_ = 0;
};

}  // namespace voxcl
