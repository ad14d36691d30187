// The C functions that bench/library.py calls. Each times voxcl through its public interface, and
// returns null or an error message. Sizes are x, y, z.

#include <voxcl/voxcl.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <optional>
#include <sstream>
#include <string>

#include "timing.h"

namespace {

using namespace voxcl;

struct Volume {
  void* data;
  Size3 size;
  double spacing;
  int type;

  [[nodiscard]] ImageFormat Format() const {
    return {Grid::Centred(size, {spacing, spacing, spacing}), static_cast<PixelType>(type)};
  }
  [[nodiscard]] ImageView View() const { return {Format(), data}; }
};

struct Timing {
  int repeats;
  double resident_seconds;
  double host_seconds;
};

std::optional<Device> device;

template <class Work>
const char* Guarded(Work&& work) {
  static std::string message;
  try {
    work();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

/// `resident` writes to `on_device`, which ends up in `output`. `host` returns a new host image.
template <class Resident, class Host>
void Measure(Timing& timing, const DeviceImage& on_device, void* output, Resident&& resident,
             Host&& host) {
  timing.resident_seconds = MedianSeconds(*device, timing.repeats, [&] {
    resident();
    return true;
  });
  on_device.Download({on_device.Format(), output});
  timing.host_seconds = MedianSeconds(*device, timing.repeats, host);
}

/// For work that takes either kind of image, and returns its result on the host.
template <class Work>
auto MeasureBoth(Timing& timing, const Volume& volume, const Work& work) {
  const DeviceImage on_device(*device, volume.View());
  timing.resident_seconds = MedianSeconds(*device, timing.repeats, [&] { return work(on_device); });
  timing.host_seconds = MedianSeconds(*device, timing.repeats, [&] { return work(volume.View()); });
  return work(on_device);
}

struct Orbit {
  ViewGeometry first;
  double arc;
};

Fdk FdkFor(const Volume& projections, const Orbit& orbit) {
  FdkOptions options;
  if (projections.Format().type == PixelType::kUInt16) options.correction.i0 = 60000;
  return {*device, CircularScan(orbit.first, projections.size[2], orbit.arc), options};
}

}  // namespace

extern "C" {

/// `tuning` is "name value name value ...". A `budget` of 0 is none.
const char* Open(const char* selector, const char* tuning, std::uint64_t budget, const char** name,
                 int* is_gpu) {
  return Guarded([&] {
    DeviceOptions options;
    std::istringstream words(tuning);
    for (std::string setting; words >> setting;) words >> options.tuning[setting];
    if (budget > 0) options.max_memory = budget;
    device.emplace(selector, options);
    *name = device->Info().name.c_str();
    *is_gpu = static_cast<int>(device->Info().type == DeviceType::kGpu);
  });
}

const char* Close() {
  return Guarded([] { device.reset(); });
}

const char* PeakMemory(std::uint64_t* bytes) {
  return Guarded([&] { *bytes = device->Statistics().peak_memory; });
}

const char* Simulate(const Volume* projections, const Orbit* orbit, double radius) {
  return Guarded([&] {
    const Image stack =
        Project(SheppLogan(radius), CircularScan(orbit->first, projections->size[2], orbit->arc),
                projections->Format().grid);
    std::memcpy(projections->data, stack.Data(), stack.Format().Bytes());
  });
}

const char* TimeFdk(const Volume* projections, const Orbit* orbit, const Volume* volume,
                    Timing* timing) {
  return Guarded([&] {
    const Fdk fdk = FdkFor(*projections, *orbit);
    const DeviceImage input(*device, projections->View());
    const DeviceImage output(*device, volume->Format());
    Measure(
        *timing, output, volume->data, [&] { fdk.Run(input, output); },
        [&] { return fdk.Run(projections->View(), output.GetGrid()); });
  });
}

/// One untimed run from host to host. `facts` gets the slabs and the bytes read.
const char* Reconstruct(const Volume* projections, const Orbit* orbit, const Volume* volume,
                        std::array<std::uint64_t, 2>* facts) {
  return Guarded([&] {
    const FdkReport report =
        FdkFor(*projections, *orbit)
            .Run(ImageSource(projections->View()), ImageTarget({volume->Format(), volume->data}));
    *facts = {report.slabs.front(), report.bytes_read};
  });
}

/// Adds views one at a time, and times from the last one to the finished volume. A scanner is
/// slower than the device, so the device is idle when that view comes.
const char* TimeLastView(const Volume* projections, const Orbit* orbit, const Volume* volume,
                         Timing* timing) {
  return Guarded([&] {
    const DeviceImage output(*device, volume->Format());
    FdkStream stream(FdkFor(*projections, *orbit), projections->Format(), output);
    const std::size_t last = projections->size[2] - 1;
    for (std::size_t view = 0; view < last; ++view) stream.Add(projections->View().Slices(view, 1));
    device->Finish();
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [&] {
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    stream.Add(projections->View().Slices(last, 1));
    stream.Finish();
    timing->resident_seconds = elapsed();
    output.Download({output.Format(), volume->data});
    timing->host_seconds = elapsed();
  });
}

const char* TimeDemons(const Volume* fixed, const Volume* moving, int iterations, int variant,
                       void* field, Timing* timing) {
  return Guarded([&] {
    const Demons demons(
        *device, {static_cast<std::size_t>(iterations), {}, {static_cast<DemonsVariant>(variant)}});
    const DeviceImage fixed_image(*device, fixed->View());
    const DeviceImage moving_image(*device, moving->View());
    const DeviceImage output(*device, Demons::FieldFormat(fixed_image.GetGrid()));
    Measure(
        *timing, output, field, [&] { demons.Run(fixed_image, moving_image, output); },
        [&] { return demons.Run(fixed->View(), moving->View()); });
  });
}

const char* TimeRegistration(const Volume* fixed, const Volume* moving, void* field,
                             Timing* timing) {
  return Guarded([&] {
    const Registration registration(*device);
    const DeviceImage fixed_image(*device, fixed->View());
    const DeviceImage moving_image(*device, moving->View());
    const auto resident = [&] { return registration.Run(fixed_image, moving_image); };
    Measure(*timing, resident().field, field, resident,
            [&] { return registration.Run(fixed->View(), moving->View()); });
  });
}

const char* TimeRotation(const Volume* volume, const Vector3* degrees, int interpolation,
                         void* rotated, Timing* timing) {
  return Guarded([&] {
    const Rotation rotation(*device, {*degrees, static_cast<Interpolation>(interpolation)});
    const DeviceImage input(*device, volume->View());
    const DeviceImage output(*device, volume->Format());
    Measure(
        *timing, output, rotated, [&] { rotation.Run(input, output); },
        [&] { return rotation.Run(volume->View()); });
  });
}

const char* TimeWarp(const Volume* volume, const void* displacements, void* warped,
                     Timing* timing) {
  return Guarded([&] {
    const Resampler resampler(*device);
    const ImageView field{FieldFormat(volume->Format().grid), displacements};
    const DeviceImage input(*device, volume->View());
    const DeviceImage on_device(*device, field);
    const DeviceImage output(*device, volume->Format());
    Measure(
        *timing, output, warped, [&] { resampler.Warp(input, on_device, output); },
        [&] { return resampler.Warp(volume->View(), field); });
  });
}

/// `results` gets the sum, the minimum, the maximum and the deviation.
const char* TimeStatistics(const Volume* volume, std::array<double, 4>* results, Timing* timing) {
  return Guarded([&] {
    const ImageStatistics statistics(*device);
    const ImageSummary summary =
        MeasureBoth(*timing, *volume, [&](const auto& image) { return statistics.Run(image); });
    *results = {summary.sum, summary.min, summary.max, summary.std};
  });
}

const char* TimeHistogram(const Volume* volume, int bins, double highest, std::uint64_t* counts,
                          Timing* timing) {
  return Guarded([&] {
    const HistogramOptions options{static_cast<std::size_t>(bins), {{0, highest}}};
    const ImageStatistics statistics(*device);
    const Histogram histogram = MeasureBoth(
        *timing, *volume, [&](const auto& image) { return statistics.CountBins(image, options); });
    std::ranges::copy(histogram.counts, counts);
  });
}

const char* TimeMedian(const Volume* volume, int radius, void* filtered, Timing* timing) {
  return Guarded([&] {
    const MedianFilter median(*device, static_cast<std::size_t>(radius));
    const DeviceImage input(*device, volume->View());
    const DeviceImage output(*device, volume->Format());
    Measure(
        *timing, output, filtered, [&] { median.Run(input, output); },
        [&] { return median.Run(volume->View()); });
  });
}

/// The boxes tile the frame. `pinned` gets the median and the 99th percentile from pinned memory.
const char* TimeCentroids(const Volume* frame, int box, PixelPoint* shifts,
                          std::array<double, 2>* pinned, Timing* timing) {
  return Guarded([&] {
    const double radius = (box - 1) / 2.0;
    std::vector<PixelPoint> references;
    for (std::size_t y = 0; y < frame->size[1]; y += box) {
      for (std::size_t x = 0; x < frame->size[0]; x += box) {
        references.push_back({static_cast<double>(x) + radius, static_cast<double>(y) + radius});
      }
    }
    const Centroider centroider(*device, references, {radius});
    std::vector<Spot> spots;
    const auto run = [&](const auto& image) {
      centroider.Run(image, spots);
      return true;
    };
    MeasureBoth(*timing, *frame, run);
    for (const Spot& spot : spots) *shifts++ = spot.shift;
    const PinnedImage camera(*device, frame->Format());
    std::memcpy(camera.Data(), frame->data, camera.Format().Bytes());
    const auto seconds = SortedSeconds(*device, timing->repeats, [&] { return run(camera); });
    *pinned = {seconds[seconds.size() / 2], seconds[seconds.size() * 99 / 100]};
  });
}

}  // extern "C"
