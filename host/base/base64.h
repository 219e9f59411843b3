// RFC 4648.
#pragma once

#include <string>

namespace shadekiln {

std::string encode_base64(std::string_view bytes);
/// Reads either alphabet, with or without padding and line breaks. Throws InputError.
std::string decode_base64(std::string_view text);

}  // namespace shadekiln
