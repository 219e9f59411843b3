// One output of one frame, as the file that the job asks for.
#pragma once

#include <variant>

#include "host/job/output_spec.h"
#include "host/render/output_images.h"

namespace shadekiln {

/// A file's own bytes, or those of a slot, which last until its batch is committed.
using FileBytes = std::variant<std::string, std::string_view>;

inline std::string_view view_of(const FileBytes& bytes) {
  return std::visit([](std::string_view view) { return view; }, bytes);
}

struct EncodedOutput {
  FileBytes bytes;
  std::optional<double> scale =
      std::nullopt;  ///< Scene units per step, for a depth stored as integers.
};

/// `pixels` is laid out as BatchSlot gives it. Throws InputError if a depth does not fit the job's
/// scale.
EncodedOutput encode_output(const OutputSpec& spec, std::string_view pixels, const Vec2i& size);

/// The same, from whatever was delivered.
EncodedOutput file_of(const OutputImages& images, size_t frame, const Vec2i& size);

/// A rough guess at a file's size, for an object that fills a third of the image.
double estimated_bytes(const OutputSpec& spec, const Vec2i& size);

}  // namespace shadekiln
