#pragma once

#include <voxcl/image.h>

#include <string>
#include <vector>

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

/// Throws InvalidArgument if `output` would replace one of `inputs`. `option` names it.
void RequireApart(const std::string& output, const char* option,
                  const std::vector<std::string>& inputs);

}  // namespace voxcl::cli
