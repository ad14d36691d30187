#pragma once

#include <voxcl/correction.h>
#include <voxcl/demons.h>
#include <voxcl/device.h>
#include <voxcl/device_image.h>
#include <voxcl/error.h>
#include <voxcl/fdk.h>
#include <voxcl/field.h>
#include <voxcl/image.h>
#include <voxcl/phantom.h>
#include <voxcl/registration.h>
#include <voxcl/resampler.h>
#include <voxcl/rotation.h>
#include <voxcl/scan_geometry.h>
#include <voxcl/scan_survey.h>
#include <voxcl/warp.h>
