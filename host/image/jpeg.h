// JPEG files, through libjpeg-turbo.
#pragma once

#include "host/image/image.h"

namespace shadekiln {

/// Throws InputError if any of the picture is missing or cannot be decoded. `file` is only for
/// messages.
Image decode_jpeg(const std::filesystem::path& file, std::string_view bytes);

}  // namespace shadekiln
