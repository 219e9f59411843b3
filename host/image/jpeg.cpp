// The simpler TurboJPEG interface reports only a file's first warning, and takes any error after
// that for a warning too.
#include "host/image/jpeg.h"

// Each of these needs the one before.
#include <algorithm>
#include <cstdio>
#include <utility>
//
#include <jpeglib.h>
//
#include <jerror.h>

#include <span>

#include "host/base/error.h"

namespace shadekiln {
namespace {

/// A handler must not return. Unwinding through the C library leaves nothing undone that
/// jpeg_destroy does not see to.
[[noreturn]] void refuse_jpeg(j_common_ptr decoder) {
  const std::string file = *static_cast<const std::filesystem::path*>(decoder->client_data);
  if (decoder->err->msg_code == JWRN_JPEG_EOF) throw InputError("{} is cut short", file);
  std::array<char, JMSG_LENGTH_MAX> reason{};
  decoder->err->format_message(decoder, reason.data());
  throw InputError("cannot decode {}: {}", file, reason.data());
}

/// Cameras and editors write many files that draw a warning and are whole. After these, though,
/// the decoder would make up texels.
void refuse_lost_texels(j_common_ptr decoder, int /*level*/) {
  constexpr std::array<int, 5> kLosses{JWRN_JPEG_EOF, JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE,
                                       JWRN_ARITH_BAD_CODE, JWRN_MUST_RESYNC};
  if (std::ranges::count(kLosses, decoder->err->msg_code) > 0) refuse_jpeg(decoder);
}

/// Adobe's convention, which other writers follow, stores 255 for no ink.
void inks_to_rgba(std::span<uint8_t> samples) {
  for (size_t texel = 0; texel < samples.size(); texel += 4) {
    const int unblackened = std::exchange(samples[texel + 3], 255);
    for (uint8_t& ink : samples.subspan(texel, 3)) ink = (ink * unblackened + 127) / 255;
  }
}

}  // namespace

Image decode_jpeg(const std::filesystem::path& file, std::string_view bytes) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct decoder{};
  decoder.err = jpeg_std_error(&errors);
  errors.error_exit = refuse_jpeg;
  errors.emit_message = refuse_lost_texels;
  decoder.client_data = const_cast<std::filesystem::path*>(&file);
  jpeg_create_decompress(&decoder);
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(
      &decoder, jpeg_destroy_decompress);

  jpeg_mem_src(&decoder, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  jpeg_read_header(&decoder, TRUE);
  check_image_size(file, decoder.image_width, decoder.image_height);
  const bool is_cmyk = decoder.out_color_space == JCS_CMYK;
  if (!is_cmyk) decoder.out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(&decoder);

  // Rows are appended, since sizing the image first would write all of its memory twice.
  Image image{Vec2i(decoder.image_width, decoder.image_height), TexelType::kUint8, ""};
  std::string row(size_t{4} * image.size.x, '\0');
  image.bytes.reserve(row.size() * image.size.y);
  auto* samples = reinterpret_cast<uint8_t*>(row.data());
  while (decoder.output_scanline < decoder.output_height) {
    jpeg_read_scanlines(&decoder, &samples, 1);
    if (is_cmyk) inks_to_rgba({samples, row.size()});
    image.bytes += row;
  }
  jpeg_finish_decompress(&decoder);
  return image;
}

}  // namespace shadekiln
