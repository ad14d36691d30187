#include "cli/output.h"

#include <voxcl/itk/image_file.h>

#include <filesystem>

#include "cli/preview.h"
#include "core/require.h"

namespace voxcl::cli {
namespace {

bool SameFile(const std::string& first, const std::string& second) {
  namespace fs = std::filesystem;
  return !first.empty() && !second.empty() &&
         fs::weakly_canonical(fs::absolute(first)) == fs::weakly_canonical(fs::absolute(second));
}

}  // namespace

void RequireApart(const std::vector<Written>& outputs, const std::vector<std::string>& inputs) {
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    const auto require_apart = [&](const std::string& file, const char* other) {
      Require(!SameFile(output->file, file),
              "{} and {} both name {}, so one would overwrite the other", output->option, other,
              output->file);
    };
    for (auto later = output + 1; later != outputs.end(); ++later)
      require_apart(later->file, later->option);
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      if (input != output->may_replace) require_apart(inputs[input], "an input");
    }
  }
}

Output::Output(std::string file, std::string preview, const ImageFormat& format)
    : file_(std::move(file)), preview_(std::move(preview)), format_(format) {
  if (!file_.empty()) CheckWritable(file_, format);
  if (!preview_.empty()) CheckWritable(preview_, PreviewFormat(format.grid));
}

void Output::Write(const Image& image) const {
  if (!file_.empty()) WriteImage(image, file_);
  if (!preview_.empty()) WriteImage(Preview(MiddleSlices(image)), preview_);
}

void Output::Write(const std::function<void(const ImageTarget&)>& produce) const {
  if (preview_.empty()) return WriteImage(format_, file_, produce);
  MiddleSlices middle(format_);
  WriteImage(format_, file_, [&](const ImageTarget& file) {
    produce(ImageTarget(format_, [&](const Region& region, const ImageView& pixels) {
      file.Write(region, pixels);
      middle.Take(region, pixels);
    }));
  });
  WriteImage(Preview(middle), preview_);
}

}  // namespace voxcl::cli
