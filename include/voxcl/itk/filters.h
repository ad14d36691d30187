#pragma once

#include <voxcl/itk/demons_filters.h>
#include <voxcl/itk/fdk_filter.h>
#include <voxcl/itk/filter_factory.h>
#include <voxcl/itk/resample_filter.h>
