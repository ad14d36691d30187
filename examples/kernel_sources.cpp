// Each operation's OpenCL C source is in the library, for reading or for building elsewhere.

#include <voxcl/voxcl.h>

#include <iostream>
#include <string_view>
#include <utility>

int main() {
  for (const auto& [name, source] :
       {std::pair{"Centroider", voxcl::Centroider::GetOpenCLSource()},
        std::pair{"Demons", voxcl::Demons::GetOpenCLSource()},
        std::pair{"Fdk", voxcl::Fdk::GetOpenCLSource()},
        std::pair{"ImageStatistics", voxcl::ImageStatistics::GetOpenCLSource()},
        std::pair{"MedianFilter", voxcl::MedianFilter::GetOpenCLSource()},
        std::pair{"Registration", voxcl::Registration::GetOpenCLSource()},
        std::pair{"Resampler", voxcl::Resampler::GetOpenCLSource()},
        std::pair{"Rotation", voxcl::Rotation::GetOpenCLSource()}}) {
    const std::string_view text = source;
    std::cout << name << ": " << text.size() << " bytes\n";
    if (!text.contains("kernel void")) return 1;
  }
  return 0;
}
