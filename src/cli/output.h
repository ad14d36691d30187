#pragma once

#include <voxcl/image.h>

#include <string>

namespace voxcl::cli {

/// A command's image and its preview. Either name may be empty. Both are checked on construction,
/// before the work starts.
class Output {
 public:
  Output(std::string file, std::string preview, const ImageFormat& format);

  void Write(const Image& image) const;

 private:
  std::string file_;
  std::string preview_;
};

}  // namespace voxcl::cli
