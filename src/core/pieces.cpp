#include "core/pieces.h"

#include <cstdint>

#include "core/arithmetic.h"
#include "core/host_memory.h"
#include "core/regions.h"

namespace voxcl {
namespace {

/// The bytes from a box's first voxel to its last, if kernels can work on them where they are.
template <class Stream>
std::optional<std::size_t> SharedSpan(const Runtime& runtime, const Stream& stream,
                                      const Region& box) {
  if (!stream.InMemory() || !UsesHostMemory(runtime)) return std::nullopt;
  const std::size_t span = stream.Format().Part(box).Bytes();
  return span <= runtime.Info().max_allocation ? std::optional(span) : std::nullopt;
}

// A driver that works on a copy after all writes the whole span back, with other pieces' voxels.
std::optional<std::size_t> SharedSpan(const Runtime& runtime, const ImageTarget& target,
                                      const Region& box, const Region& computed) {
  const bool whole_slices = Layers(target.GetGrid().Whole(), 2, box.first[2], box.size[2]) == box;
  return whole_slices && box == computed ? SharedSpan(runtime, target, box) : std::nullopt;
}

/// Calls visit(some of the box's slices, scratch memory for them).
template <class Visit>
void ThroughScratch(const ImageFormat& format, const Region& box, const Visit& visit) {
  const std::size_t slices =
      DivideUp(HostScratchBytes(), PackedBytes(format, Layers(box, 2, 0, 1)));
  Image scratch(format.Part(Layers(box, 2, 0, slices)).Packed());
  InLayers(box, 2, slices, [&](const Region& some) {
    visit(some, MutableImageView{format.Part(some).Packed(), scratch.Data()});
  });
}

}  // namespace

void Load(Runtime& runtime, const ImageSource& source, const Region& box, cl_mem buffer) {
  Transfer& transfer = Transfer::Of(runtime);
  const ImageFormat packed = source.Format().Part(box).Packed();
  if (UsesHostMemory(runtime)) {
    transfer.WhileMapped(buffer, packed.Bytes(), CL_MAP_WRITE_INVALIDATE_REGION,
                         [&](void* pixels) { source.Read(box, {packed, pixels}); });
  } else if (source.InMemory()) {
    transfer.Upload(source.InMemory()->Part(box), buffer);
  } else {
    ThroughScratch(source.Format(), box, [&](const Region& some, const MutableImageView& scratch) {
      source.Read(some, scratch);
      transfer.Upload({scratch.format, scratch.data}, buffer,
                      packed.Offset(RelativeTo(box, some).first));
    });
  }
}

void Store(Transfer& transfer, const DeviceImage& image, const Region& inner,
           const ImageTarget& target, const Region& box) {
  const ImageFormat& format = image.Format();
  const auto download = [&](const Region& part, const MutableImageView& to) {
    transfer.Download(image.Memory(), format.Part(part), to, format.Offset(part.first));
  };
  if (UsesHostMemory(image.GetDevice().GetRuntime())) {
    transfer.WhileMapped(image.Memory(), format.Bytes(), CL_MAP_READ, [&](void* pixels) {
      target.Write(box, ImageView{format, pixels}.Part(inner));
    });
  } else if (target.InMemory()) {
    download(inner, target.InMemory()->Part(box));
  } else {
    ThroughScratch(target.Format(), box, [&](const Region& some, const MutableImageView& scratch) {
      download(Layers(inner, 2, some.first[2] - box.first[2], some.size[2]), scratch);
      target.Write(some, {scratch.format, scratch.data});
    });
  }
}

Demand InputPiece::DemandOf(const Runtime& runtime, const ImageSource& source, const Region& box) {
  const std::size_t bytes = PackedBytes(source.Format(), box);
  const std::optional<std::size_t> span = SharedSpan(runtime, source, box);
  return {span ? 0 : bytes, span.value_or(bytes), bytes};
}

InputPiece::InputPiece(const Device& device, const ImageSource& source, const Region& box) {
  if (SharedSpan(device.GetRuntime(), source, box)) {
    shared_.emplace(device, source.InMemory()->Part(box), "the input");
  } else {
    copy_.emplace(device, source.Format().Part(box).Packed());
    Load(device.GetRuntime(), source, box, copy_->Memory());
  }
}

const ImageFormat& FormatOf(const AnyImage& image) {
  return std::visit([](const auto& either) -> const ImageFormat& { return either.Format(); },
                    image);
}

void RequireAnyInput(const Device& device, const AnyImage& image, const std::string& role,
                     std::size_t components) {
  RequireComponents(FormatOf(image), role, components);
  if (const auto* resident = std::get_if<DeviceImage>(&image))
    RequireInput(device, *resident, role, components);
}

Demand AnyPiece::DemandOf(const Runtime& runtime, const AnyImage& image, const Region& box) {
  const auto* source = std::get_if<ImageSource>(&image);
  return source != nullptr ? InputPiece::DemandOf(runtime, *source, box) : Demand{};
}

AnyPiece AnyPiece::Of(const Device& device, const AnyImage& image, const Region& box) {
  if (const auto* resident = std::get_if<DeviceImage>(&image))
    return {ImagePart(*resident).Part(box)};
  const auto piece = std::make_shared<const InputPiece>(device, std::get<ImageSource>(image), box);
  return {piece->OnDevice(), piece};
}

Demand OutputPiece::DemandOf(const Runtime& runtime, const ImageTarget& target, const Region& box,
                             const Region& computed) {
  const std::optional<std::size_t> span = SharedSpan(runtime, target, box, computed);
  return span ? Demand{0, *span} : Demand::Buffers(PackedBytes(target.Format(), computed));
}

OutputPiece::OutputPiece(const Device& device, const ImageTarget& target, const Region& box,
                         const Region& computed)
    : target_(target), box_(box), inner_(RelativeTo(computed, box)) {
  if (SharedSpan(device.GetRuntime(), target, box, computed)) {
    shared_.emplace(device, target.InMemory()->Part(box), "the output");
  } else {
    copy_.emplace(device, target.Format().Part(computed).Packed());
    if (target.InMemory())
      warmer_.emplace(target.InMemory()->Part(box), device.GetRuntime().GetTuning().fault_threads);
  }
}

void OutputPiece::Deliver() const {
  const Device& device = OnDevice().GetDevice();
  device.Finish();
  DeliverThrough(Transfer::Of(device.GetRuntime()));
}

void OutputPiece::DeliverThrough(Transfer& transfer) const {
  if (shared_) return shared_->Deliver();
  Store(transfer, *copy_, inner_, target_, box_);
}

ImageSource SourceOf(const ImageView& image, const std::string& role) {
  RequireHostImage(image.format, image.data, role);
  return ImageSource(image);
}

ImageTarget TargetOf(const MutableImageView& image, const std::string& role) {
  RequireHostImage(image.format, image.data, role);
  return ImageTarget(image);
}

void RequireApart(const Runtime& runtime, const ImageSource& input, const ImageTarget& output,
                  const Region& piece) {
  const bool copied_whole = piece == output.GetGrid().Whole() && !UsesHostMemory(runtime);
  if (!input.InMemory() || !output.InMemory() || copied_whole) return;
  const auto read = reinterpret_cast<std::uintptr_t>(input.InMemory()->data);
  const auto written = reinterpret_cast<std::uintptr_t>(output.InMemory()->data);
  Require(read + input.Format().Bytes() <= written || written + output.Format().Bytes() <= read,
          "the output overlaps an input, and the operation cannot run in place");
}

void RunInPieces(const Device& device, const LocalFilter& filter, const ImageSource& input,
                 const ImageTarget& output) {
  Runtime& runtime = device.GetRuntime();
  const auto box_of = [&](const Region& piece) {
    return Widened(piece, filter.reach, input.GetGrid().size);
  };
  const auto demand = [&](const Region& piece, const Allowance& /*allowance*/) {
    const Region box = box_of(piece);
    return InputPiece::DemandOf(runtime, input, box) +
           OutputPiece::DemandOf(runtime, output, piece, box) + filter.extra(box);
  };
  const auto run = [&](const Region& piece, const Allowance& /*allowance*/) {
    RequireApart(runtime, input, output, piece);
    const Region box = box_of(piece);
    const OutputPiece target(device, output, piece, box);
    const InputPiece source(device, input, box);
    filter.run(source.OnDevice(), target.OnDevice(), box);
    target.Deliver();
  };
  Backlog(input.GetGrid().Whole()).WorkThrough(runtime, {filter.name, demand, run});
}

}  // namespace voxcl
