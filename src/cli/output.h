#pragma once

#include <voxcl/image_stream.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace voxcl::cli {

/// A command's image and its preview. Either name may be empty. Both are checked on construction,
/// before the work starts.
class Output {
 public:
  Output(std::string file, std::string preview, const ImageFormat& format);

  void Write(const Image& image) const;
  /// The same for an image that `produce` writes in pieces. This needs a file.
  void Write(const std::function<void(const ImageTarget&)>& produce) const;

 private:
  std::string file_;
  std::string preview_;
  ImageFormat format_;
};

/// A file that a command writes, if it is named.
struct Written {
  const char* option;
  std::string file;
  std::optional<std::size_t> may_replace{};  ///< The input that it is a new version of.
};

/// Throws InvalidArgument if an output would replace another, or an input.
void RequireApart(const std::vector<Written>& outputs, const std::vector<std::string>& inputs);

}  // namespace voxcl::cli
