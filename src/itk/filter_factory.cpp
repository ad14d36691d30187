#include <itkVersion.h>
#include <voxcl/itk/demons_filters.h>
#include <voxcl/itk/filter_factory.h>

namespace voxcl {

// The other two variants are left alone on integer images, which ITK truncates as it warps them.
template <unsigned kDimension>
void FilterFactory::OverrideDemons() {
  using FloatField = itk::Image<itk::Vector<float, kDimension>, kDimension>;
  using DoubleField = itk::Image<itk::Vector<double, kDimension>, kDimension>;
  const auto override_classic = [this](auto pixel) {
    using Scalars = itk::Image<decltype(pixel), kDimension>;
    this->Override<DemonsRegistrationFilter<Scalars, Scalars, FloatField>>();
  };
  override_classic(static_cast<unsigned char>(0));
  override_classic(short{});
  override_classic(static_cast<unsigned short>(0));
  override_classic(float{});

  using Floats = itk::Image<float, kDimension>;
  Override<DemonsRegistrationFilter<Floats, Floats, DoubleField>>();
  Override<FastSymmetricForcesDemonsRegistrationFilter<Floats, Floats, FloatField>>();
  Override<FastSymmetricForcesDemonsRegistrationFilter<Floats, Floats, DoubleField>>();
  Override<DiffeomorphicDemonsRegistrationFilter<Floats, Floats, FloatField>>();
  Override<DiffeomorphicDemonsRegistrationFilter<Floats, Floats, DoubleField>>();
}

FilterFactory::FilterFactory() {
  OverrideDemons<2>();
  OverrideDemons<3>();
}

FilterFactory::Pointer FilterFactory::RegisterOneFactory() {
  for (itk::ObjectFactoryBase* registered : GetRegisteredFactories()) {
    if (auto* found = dynamic_cast<FilterFactory*>(registered)) return found;
  }
  Pointer factory = New();
  RegisterFactory(factory);
  return factory;
}

const char* FilterFactory::GetITKSourceVersion() const { return ITK_SOURCE_VERSION; }

}  // namespace voxcl
