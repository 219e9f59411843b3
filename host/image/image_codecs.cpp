#include "host/image/image_codecs.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <png.h>
#include <stb/stb_image_write.h>

#include <array>
#include <stdexcept>

namespace shadekiln {
namespace {

void append(void* bytes, void* data, int size) {
  static_cast<std::string*>(bytes)->append(static_cast<const char*>(data), size);
}

/// Calls one of stb's writers with `arguments` after its callback and context.
template <class Writer, class... Arguments>
std::string write_with_stb(Writer writer, Arguments... arguments) {
  std::string bytes;
  if (writer(append, &bytes, arguments...) == 0)
    throw std::runtime_error("out of memory while encoding an image");
  return bytes;
}

}  // namespace

std::string encode_png(const ImageView<uint8_t>& image) {
  // Trying all five filters on each row takes five times as long, for a few percent.
  constexpr int kUpFilter = 2;
  [[maybe_unused]] static const int filter = stbi_write_force_png_filter = kUpFilter;
  return write_with_stb(stbi_write_png_to_func, image.size.x, image.size.y, image.channels,
                        image.data, 0);
}

// stb writes only 8 bits.
std::string encode_png(const ImageView<uint16_t>& image) {
  struct Writer {
    png_structp png = png_create_write_struct(
        PNG_LIBPNG_VER_STRING, nullptr,
        [](png_structp, png_const_charp message) { throw std::runtime_error(message); }, nullptr);
    png_infop info = png_create_info_struct(png);
    ~Writer() { png_destroy_write_struct(&png, &info); }
  } writer;
  if (writer.info == nullptr) throw std::bad_alloc();

  std::string bytes;
  const auto write = [](png_structp png, png_bytep data, size_t size) {
    append(png_get_io_ptr(png), data, static_cast<int>(size));
  };
  png_set_write_fn(writer.png, &bytes, write, [](png_structp) {});
  constexpr std::array kColorTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                   PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
  png_set_IHDR(writer.png, writer.info, image.size.x, image.size.y, 16,
               kColorTypes[image.channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_set_filter(writer.png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
  png_set_compression_level(writer.png, 1);
  png_write_info(writer.png, writer.info);
  png_set_swap(writer.png);
  const size_t row_length = image.count() / image.size.y;
  for (int y = 0; y < image.size.y; ++y)
    png_write_row(writer.png, reinterpret_cast<png_const_bytep>(image.data + y * row_length));
  png_write_end(writer.png, nullptr);
  return bytes;
}

std::string encode_jpg(const ImageView<uint8_t>& image) {
  constexpr int kQuality = 95;
  return write_with_stb(stbi_write_jpg_to_func, image.size.x, image.size.y, image.channels,
                        image.data, kQuality);
}

std::string encode_hdr(const ImageView<float>& image) {
  return write_with_stb(stbi_write_hdr_to_func, image.size.x, image.size.y, image.channels,
                        image.data);
}

std::string encode_exr(const ImageView<float>& image) {
  Imf::Header header(image.size.x, image.size.y);
  Imf::FrameBuffer buffer;
  const size_t stride = sizeof(float) * image.channels;
  for (int channel = 0; channel < image.channels; ++channel) {
    const char* name = image.channels == 1 ? "Y" : std::array{"R", "G", "B"}[channel];
    header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, image.data + channel, header.dataWindow(),
                                         stride, stride * image.size.x));
  }
  Imf::StdOSStream stream;
  {
    // Its destructor writes the table of offsets.
    Imf::OutputFile file(stream, header);
    file.setFrameBuffer(buffer);
    file.writePixels(image.size.y);
  }
  return stream.str();
}

}  // namespace shadekiln
