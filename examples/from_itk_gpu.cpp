// A program that used itk::GPUDemonsRegistrationFilter, moved to voxcl. "Was" marks each change.

#include <itkImageFileReader.h>
#include <itkImageFileWriter.h>
#include <itkImageRegionIteratorWithIndex.h>
#include <voxcl/itk/demons_filters.h>  // Was itkGPUDemonsRegistrationFilter.h and itkGPUImage.h.
#include <voxcl/itk/filter_factory.h>

#include <cmath>
#include <iostream>

using Image = itk::Image<float, 2>;                  // Was itk::GPUImage<float, 2>.
using Field = itk::Image<itk::Vector<float, 2>, 2>;  // Likewise.
using Demons = voxcl::DemonsRegistrationFilter<Image, Image, Field>;  // Was itk::GPUDemons...

namespace {

Image::Pointer Blob(double centre_x) {
  auto image = Image::New();
  image->SetRegions(Image::SizeType{{64, 64}});
  image->Allocate();
  for (itk::ImageRegionIteratorWithIndex<Image> at(image, image->GetBufferedRegion());
       !at.IsAtEnd(); ++at) {
    const double distance = std::hypot(at.GetIndex()[0] - centre_x, at.GetIndex()[1] - 32);
    at.Set(static_cast<float>(100 * std::exp(-distance * distance / 200)));
  }
  return image;
}

}  // namespace

int main() try {
  const auto demons = Demons::New();
  demons->SetGPUEnabled(true);
  demons->SetFixedImage(Blob(31));
  demons->SetMovingImage(Blob(33));
  demons->SetNumberOfIterations(100);
  demons->SetStandardDeviations(1.5);
  itk::WriteImage(demons->GetOutput(), "example_field.mha");

  const float shift = itk::ReadImage<Field>("example_field.mha")->GetPixel({{24, 32}})[0];
  std::cout << "The blob moved by 2, and the field says " << shift << '\n';

  // Was RegisterOneFactory() of itk::GPUImageFactory and itk::GPUDemonsRegistrationFilterFactory.
  voxcl::FilterFactory::RegisterOneFactory();
  const auto unchanged = itk::DemonsRegistrationFilter<Image, Image, Field>::New();
  const bool redirected = dynamic_cast<Demons*>(unchanged.GetPointer()) != nullptr;

  return demons->GetRanOnDevice() && std::abs(shift - 2) < 0.2 && redirected ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
