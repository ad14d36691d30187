#include "resample/tiles.h"

#include "core/pieces.h"
#include "filter/convolve.h"
#include "resample/field_bounds.h"

namespace voxcl {
namespace {

class Tiler {
 public:
  Tiler(const Device& device, const ResamplePass& pass, const AnyImage& input,
        const std::optional<AnyImage>& field, const AnyTarget& output)
      : device_(device),
        runtime_(device.GetRuntime()),
        pass_(pass),
        input_(input),
        field_(field),
        target_(std::get_if<ImageTarget>(&output)),
        resident_(std::get_if<DeviceImage>(&output)),
        whole_((target_ != nullptr ? target_->GetGrid() : resident_->GetGrid()).Whole()),
        needed_(FormatOf(input).grid.Whole()) {
    if (field) return;
    // All of an image goes to the device faster than most of it.
    const Region reach = Reach(whole_);
    if (reach.VoxelCount() < needed_.VoxelCount() / 2) needed_ = reach;
  }

  void Run() {
    PiecewiseWork work{"the resampling",
                       [this](const Region& tile, const Allowance& allowed) {
                         return DemandOf(tile, KeepsInput(allowed));
                       },
                       [this](const Region& tile, const Allowance& allowed) {
                         Resample(tile, KeepsInput(allowed));
                       }};
    work.shortest_side = SideReaching(PiecewiseWork::kShortestSide);
    Backlog(whole_).WorkThrough(runtime_, work);
  }

 private:
  Region Reach(const Region& tile) {
    if (!field_) return pass_.Reach(tile, Eigen::AlignedBox3d(Eigen::Vector3d::Zero()));
    const auto* source = std::get_if<ImageSource>(&*field_);
    if (source == nullptr) return needed_;
    if (!bounds_) bounds_.emplace(*source);
    return pass_.Reach(tile, bounds_->Of(tile));
  }

  /// The side of a tile that spans about this many voxels of the input, or fewer.
  [[nodiscard]] std::size_t SideReaching(std::size_t voxels) const {
    return DivideUp(voxels, static_cast<std::size_t>(std::max(pass_.Stride(), 1.0)));
  }

  // Beside the input there must be room for tiles that are not mostly margin.
  bool KeepsInput(const Allowance& allowance) {
    constexpr std::uint64_t kTilesDivisor = 16;
    constexpr std::size_t kLeastSplineSide = 64;
    const Demand input = AnyPiece::DemandOf(runtime_, input_, needed_);
    if (input.total == 0 && allowance.Holds(input)) return true;
    if (allowance.Holds(DemandOf(whole_, true))) return true;
    const std::size_t side = SideReaching(
        pass_.DemandOf(needed_).total > 0 ? kLeastSplineSide : PiecewiseWork::kShortestSide);
    Region middle = whole_;
    for (std::size_t axis = 0; axis < 3; ++axis)
      middle =
          Layers(middle, axis, (whole_.size[axis] - std::min(side, whole_.size[axis])) / 2, side);
    return input.total <= allowance.total - allowance.total / kTilesDivisor &&
           allowance.Holds(DemandOf(middle, true));
  }

  // Finding a field's reach takes a pass over it, so that waits until it saves memory.
  Region BoxOf(const Region& tile, bool keeps) {
    const bool uses_all = keeps && (tile == whole_ || pass_.DemandOf(needed_).total == 0);
    return uses_all ? needed_ : Intersection(Reach(tile), needed_).value_or(needed_);
  }

  [[nodiscard]] std::optional<ImageFormat> NarrowedField(const Region& tile) const {
    if (!field_ || FormatOf(*field_).type == PixelType::kFloat32) return std::nullopt;
    return ImageFormat{{tile.size}, PixelType::kFloat32, FormatOf(*field_).components};
  }

  Demand DemandOf(const Region& tile, bool keeps) {
    const Region box = BoxOf(tile, keeps);
    Demand demand = AnyPiece::DemandOf(runtime_, input_, keeps ? needed_ : box);
    if (keeps) demand.traffic = 0;
    if (field_) demand = demand + AnyPiece::DemandOf(runtime_, *field_, tile);
    if (const auto narrowed = NarrowedField(tile))
      demand = demand + Demand::Buffers(narrowed->Bytes());
    if (target_ != nullptr) demand = demand + OutputPiece::DemandOf(runtime_, *target_, tile, tile);
    return demand + pass_.DemandOf(box);
  }

  AnyPiece Fetch(const Region& box, bool keeps) {
    if (!keeps) return AnyPiece::Of(device_, input_, box);
    if (!kept_) kept_ = AnyPiece::Of(device_, input_, needed_);
    return {kept_->part.Part(RelativeTo(needed_, box))};
  }

  void Resample(const Region& tile, bool keeps) {
    const Region box = BoxOf(tile, keeps);
    if (!keeps) kept_.reset();
    if (target_ == nullptr) {
      const AnyPiece input = Fetch(box, keeps);
      Launch(input.part, box, ImagePart(*resident_).Part(tile), tile);
      // The driver frees a tile's buffers only when its work is over.
      if (tile != whole_) runtime_.Finish();
      return;
    }
    RequireApart(runtime_, std::get<ImageSource>(input_), *target_, tile);
    if (field_) RequireApart(runtime_, std::get<ImageSource>(*field_), *target_, tile);
    const OutputPiece output(device_, *target_, tile, tile);
    const AnyPiece input = Fetch(box, keeps);
    Launch(input.part, box, output.OnDevice(), tile);
    output.Deliver();
  }

  void Launch(const ImagePart& input, const Region& box, const ImagePart& output,
              const Region& tile) {
    if (!field_) return pass_.Run(input, box, output, std::nullopt, tile);
    const AnyPiece field = AnyPiece::Of(device_, *field_, tile);
    const std::optional<ImageFormat> format = NarrowedField(tile);
    if (!format) return pass_.Run(input, box, output, field.part, tile);
    const DeviceImage narrowed(device_, *format);
    Convert(runtime_, field.part, narrowed);
    pass_.Run(input, box, output, narrowed, tile);
  }

  const Device& device_;
  Runtime& runtime_;
  const ResamplePass& pass_;
  const AnyImage& input_;
  const std::optional<AnyImage>& field_;
  const ImageTarget* target_;
  const DeviceImage* resident_;
  Region whole_;
  Region needed_;  ///< Of the input.
  std::optional<FieldBounds> bounds_;
  std::optional<AnyPiece> kept_;
};

}  // namespace

void ResampleInTiles(const Device& device, const ResamplePass& pass, const AnyImage& input,
                     const std::optional<AnyImage>& field, const AnyTarget& output) {
  Tiler(device, pass, input, field, output).Run();
}

}  // namespace voxcl
