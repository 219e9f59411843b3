#include "host/base/base64.h"

#include "host/base/error.h"

namespace shadekiln {

namespace {

constexpr std::string_view kDigits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string encode_base64(std::string_view bytes) {
  std::string text;
  for (size_t i = 0; i < bytes.size(); i += 3) {
    uint32_t bits = 0;
    for (size_t k = i; k < i + 3; ++k)
      bits = bits << 8U | (k < bytes.size() ? static_cast<uint8_t>(bytes[k]) : 0U);
    for (size_t k = 0; k < 4; ++k)
      text.push_back(i + k <= bytes.size() ? kDigits[bits >> (18 - 6 * k) & 63U] : '=');
  }
  return text;
}

std::string decode_base64(std::string_view text) {
  std::string bytes;
  uint32_t bits = 0;
  uint32_t count = 0;
  for (const char c : text) {
    if (c == '=' || c == ' ' || c == '\n' || c == '\r') continue;
    const size_t value = kDigits.find(c == '-' ? '+' : c == '_' ? '/' : c);
    if (value == std::string_view::npos) throw InputError("its base64 data is damaged");
    bits = bits << 6U | value;
    count += 6;
    if (count >= 8) bytes.push_back(static_cast<char>(bits >> (count -= 8)));
  }
  return bytes;
}

}  // namespace shadekiln
