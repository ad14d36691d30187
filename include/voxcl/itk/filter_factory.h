#pragma once

#include <itkObjectFactoryBase.h>
#include <voxcl/itk/export.h>

#include <typeinfo>

namespace voxcl {

/// Makes New() of ITK's demons filters return voxcl's. docs/itk.md lists the overridden types.
class VOXCL_ITK_EXPORT FilterFactory : public itk::ObjectFactoryBase {
 public:
  using Self = FilterFactory;
  using Pointer = itk::SmartPointer<Self>;
  itkSimpleNewMacro(Self);

  /// Registers a factory, unless one is registered already, and returns it.
  static Pointer RegisterOneFactory();

  /// Adds another of voxcl's demons or resampling filters.
  template <class TFilter>
  void Override() {
    RegisterOverride(typeid(typename TFilter::Superclass).name(), typeid(TFilter).name(),
                     "voxcl's OpenCL filter", true, itk::CreateObjectFunction<TFilter>::New());
  }

  [[nodiscard]] const char* GetITKSourceVersion() const override;
  [[nodiscard]] const char* GetDescription() const override { return "voxcl's OpenCL filters"; }
  [[nodiscard]] const char* GetNameOfClass() const override { return "voxcl::FilterFactory"; }

 private:
  FilterFactory();

  template <unsigned kDimension>
  void OverrideDemons();
};

}  // namespace voxcl
