// JPEG files, through libjpeg-turbo.
#pragma once

#include "host/assets/image.h"

namespace shadekiln {

/// Nothing for a CMYK file, which that library cannot turn into RGB. Throws InputError if any of
/// the picture is missing or damaged. `file` is only for messages.
std::optional<Image> decode_jpeg(const std::filesystem::path& file, std::string_view bytes);

}  // namespace shadekiln
