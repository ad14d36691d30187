#pragma once

#include <boost/algorithm/string/case_conv.hpp>
#include <filesystem>
#include <locale>
#include <string>

namespace voxcl {

/// In lower case, with its dot. A compressed file's has two parts, as in ".nii.gz".
inline std::string Extension(const std::filesystem::path& path) {
  const auto last_of = [](const std::filesystem::path& name) {
    return boost::to_lower_copy(name.extension().string(), std::locale::classic());
  };
  return last_of(path) == ".gz" ? last_of(path.stem()) + ".gz" : last_of(path);
}

/// `path` with `other` in the place of its Extension.
inline std::filesystem::path WithExtension(const std::filesystem::path& path,
                                           const std::string& other) {
  const std::string name = path.string();
  return name.substr(0, name.size() - Extension(path).size()) + other;
}

}  // namespace voxcl
