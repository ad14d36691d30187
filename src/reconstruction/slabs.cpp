#include "reconstruction/slabs.h"

#include <chrono>
#include <future>
#include <memory>

#include "core/pieces.h"
#include "core/shared_progress.h"
#include "reconstruction/fdk_pipeline.h"

namespace voxcl {
namespace {

struct Job {
  const FdkPlan& plan;
  const ImageSource& projections;
  const ImageTarget& volume;
  Region part;
  Backlog backlog;
  SharedProgress progress;
};

/// Gives a finished slab to the target while the device works on the next.
class Courier {
 public:
  void Start(std::unique_ptr<OutputPiece> slab) {
    Await();
    Transfer& transfer = Transfer::InBackground(slab->OnDevice().GetDevice().GetRuntime());
    sending_ = std::async(std::launch::async, &OutputPiece::DeliverThrough, slab.get(),
                          std::ref(transfer));
    slab_ = std::move(slab);
  }

  /// A slab is kept until it has arrived, so an OutOfMemory loses nothing.
  void Await() {
    if (slab_ && !(sending_.valid() && Arrives())) slab_->Deliver();
    slab_.reset();
  }

 private:
  bool Arrives() {
    try {
      sending_.get();
      return true;
    } catch (const OutOfMemory&) {
      return false;
    }
  }

  std::unique_ptr<OutputPiece> slab_;
  std::future<void> sending_;
};

/// One device's part in a job.
class Worker {
 public:
  Worker(Job& job, Device device, std::size_t index)
      : job_(job), device_(std::move(device)), runtime_(device_.GetRuntime()), index_(index) {
    report_.slabs.resize(index + 1);
    report_.repairs.resize(job.plan.stack.grid.size[job.plan.cross_axis]);
  }

  FdkReport Run() {
    job_.backlog.WorkThrough(
        runtime_,
        {"the reconstruction",
         [this](const Region& slab, const Allowance& allowed) { return DemandOf(slab, allowed); },
         [this](const Region& slab, const Allowance& allowed) { Reconstruct(slab, allowed); },
         MostVoxels()});
    courier_.Await();
    return report_;
  }

 private:
  [[nodiscard]] bool Overlaps(const Region& slab) const {
    return slab != job_.part && !UsesHostMemory(runtime_);
  }

  [[nodiscard]] std::size_t MostVoxels() const {
    const Tuning& tuning = runtime_.GetTuning();
    return std::max(job_.part.VoxelCount() / (UsesHostMemory(runtime_) ? 1 : tuning.fdk_slabs),
                    tuning.fdk_least_slab_kib * 1024 / sizeof(cl_float));
  }

  [[nodiscard]] Batching BatchingOf(const Region& slab, const Allowance& allowance) const {
    // Views get what the voxels leave. If that is under a quarter, the slab is too large.
    constexpr std::uint64_t kLeastDivisor = 4;
    const std::uint64_t left = allowance.total - std::min(allowance.total, InFlight(slab).total);
    return {runtime_, job_.plan, job_.plan.BandOf(slab),
            LandingsFor(runtime_, job_.projections.InMemory().has_value()),
            std::max(left, allowance.total / kLeastDivisor)};
  }

  [[nodiscard]] Demand VoxelDemand(const Region& slab) const {
    return OutputPiece::DemandOf(runtime_, job_.volume, slab, slab);
  }

  [[nodiscard]] Demand InFlight(const Region& slab) const {
    return VoxelDemand(slab) + (Overlaps(slab) ? VoxelDemand(slab) : Demand{});
  }

  [[nodiscard]] Demand DemandOf(const Region& slab, const Allowance& allowance) const {
    return BatchingOf(slab, allowance).demand + InFlight(slab);
  }

  void Reconstruct(const Region& slab, const Allowance& allowance) {
    RequireApart(runtime_, job_.projections, job_.volume, slab);
    const Batching batching = BatchingOf(slab, allowance);
    if (!Unclaimed(runtime_).Holds(batching.demand + VoxelDemand(slab))) courier_.Await();
    auto voxels = std::make_unique<OutputPiece>(device_, job_.volume, slab, slab);
    FdkPipeline pipeline(job_.plan, batching, slab, voxels->OnDevice(),
                         job_.progress.OfPiece(index_, voxels_done_, slab.VoxelCount()));
    pipeline.Add(job_.projections);
    pipeline.Finish();
    const std::vector<cl_uint> repairs = pipeline.Repairs();
    if (Overlaps(slab)) {
      courier_.Start(std::move(voxels));
    } else {
      voxels->Deliver();
    }
    voxels_done_ += slab.VoxelCount();
    ++report_.slabs.back();
    report_.bytes_read += batching.demand.traffic;
    NoteRepairs(repairs, batching.band.pixels.first[job_.plan.cross_axis]);
  }

  // Where the band cuts the detector, its outer row has too few neighbours to be judged.
  void NoteRepairs(const std::vector<cl_uint>& repairs, std::size_t first) {
    const std::size_t end = first + repairs.size();
    std::copy(repairs.begin() + (first > 0 ? 1 : 0),
              repairs.end() - (end < report_.repairs.size() ? 1 : 0),
              report_.repairs.begin() + static_cast<std::ptrdiff_t>(first > 0 ? first + 1 : 0));
  }

  Job& job_;
  Device device_;
  Runtime& runtime_;
  std::size_t index_;
  std::size_t voxels_done_ = 0;
  FdkReport report_;
  Courier courier_;
};

FdkReport RunOnThreads(Job& job, const std::vector<Device>& devices) {
  constexpr std::chrono::milliseconds kPause{50};
  const auto stop_all_on_failure = [&job](const auto& work) {
    try {
      return work();
    } catch (...) {
      job.backlog.Cancel();
      job.progress.Cancel();
      throw;
    }
  };
  std::vector<std::future<FdkReport>> workers;
  FdkReport report;
  stop_all_on_failure([&] {
    for (std::size_t index = 0; index < devices.size(); ++index) {
      workers.push_back(std::async(std::launch::async, [&, index] {
        try {
          return stop_all_on_failure([&] { return Worker(job, devices[index], index).Run(); });
        } catch (const SharedProgress::Cancelled&) {
          return FdkReport{};
        }
      }));
    }
    for (std::future<FdkReport>& worker : workers) {
      while (worker.wait_for(kPause) != std::future_status::ready) {
        CheckInterruption();
        job.progress.Report();
      }
      report.Merge(worker.get());
    }
    job.progress.Report();
  });
  return report;
}

}  // namespace

FdkReport ReconstructInSlabs(const std::vector<Device>& devices, const FdkPlan& plan,
                             const ImageSource& projections, const ImageTarget& volume,
                             const Region& part) {
  Job job{plan,
          projections,
          volume,
          part,
          Backlog(part, devices.size()),
          SharedProgress(plan.options.progress, plan.Views(), part.VoxelCount(), devices.size())};
  return devices.size() == 1 ? Worker(job, devices.front(), 0).Run() : RunOnThreads(job, devices);
}

}  // namespace voxcl
