#include <itkAffineTransform.h>
#include <itkTransformFileWriter.h>
#include <voxcl/itk/transform_file.h>

#include "core/arithmetic.h"
#include "core/extension.h"
#include "core/require.h"
#include "core/staged_file.h"
#include "io/image_io.h"
#include "io/on_file.h"

namespace voxcl {
namespace {

template <unsigned kDimension>
itk::TransformBaseTemplate<double>::Pointer ToItk(const Affine& affine) {
  typename itk::AffineTransform<double, kDimension>::MatrixType matrix;
  for (unsigned row = 0; row < kDimension; ++row) {
    std::copy_n(&affine.matrix[3 * std::size_t{row}], kDimension, matrix[row]);
  }
  const auto transform = itk::AffineTransform<double, kDimension>::New();
  transform->SetMatrix(matrix);
  transform->SetOffset(itk::Vector<double, kDimension>(affine.offset.data()));
  return transform.GetPointer();
}

}  // namespace

bool IsTransformName(const std::filesystem::path& path) {
  const std::string extension = Extension(path);
  return extension == ".tfm" || extension == ".txt" || extension == ".mat" || extension == ".h5";
}

void WriteTransform(const Affine& transform, std::size_t dimension,
                    const std::filesystem::path& path) {
  Require(dimension == 2 || dimension == 3, "a transform is 2D or 3D, not {}D", dimension);
  Require(AllFinite(transform.matrix) && AllFinite(transform.offset),
          "a transform to write must be finite");
  StagedFile file(path);
  OnFile("write", path, [&] {
    Require(IsTransformName(path), "a transform file ends in .tfm, .txt, .mat or .h5");
    const auto writer = itk::TransformFileWriterTemplate<double>::New();
    writer->SetInput((dimension == 2 ? ToItk<2> : ToItk<3>)(transform));
    writer->SetFileName(file.Path().string());
    writer->Update();
    // ITK's writers do not notice a full disk.
    Grid grid;
    grid.dimension = dimension;
    ReadTransform(file.Path(), grid);
  });
  file.Commit();
}

}  // namespace voxcl
