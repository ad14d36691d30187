#pragma once

namespace voxcl {

// The programs that no public class stands for. The build defines each accessor.

struct BlockSearchKernels {
  static const char* GetOpenCLSource();
};

struct ConvolveKernels {
  static const char* GetOpenCLSource();
};

struct FieldKernels {
  static const char* GetOpenCLSource();
};

struct IntensityKernels {
  static const char* GetOpenCLSource();
};

struct PoseSearchKernels {
  static const char* GetOpenCLSource();
};

struct PyramidKernels {
  static const char* GetOpenCLSource();
};

}  // namespace voxcl
