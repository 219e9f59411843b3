#include "host/image/image.h"

#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfStdIO.h>
#include <stb/stb_image.h>
#include <webp/decode.h>

#include <climits>
#include <memory>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/image/jpeg.h"

namespace shadekiln {
namespace {

size_t byte_count(const Image& image) {
  return bytes_per_texel(image.type) * image.size.x * image.size.y;
}

Image read_exr(const std::filesystem::path& file, const std::string& bytes) {
  Imf::StdISStream stream;
  stream.str(bytes);
  Imf::InputFile input(stream);
  const Imath::Box2i window = input.header().dataWindow();
  check_image_size(file, int64_t{window.max.x} - window.min.x + 1,
                   int64_t{window.max.y} - window.min.y + 1);
  Image image{{window.size().x + 1, window.size().y + 1}, TexelType::kFloat, ""};
  image.bytes.resize(byte_count(image));

  const Imf::ChannelList& channels = input.header().channels();
  const bool grey = channels.findChannel("R") == nullptr;
  if (grey && (channels.begin() == channels.end() || channels.findChannel("RY") != nullptr)) {
    throw InputError("{} has neither RGB channels nor a single grey one", file.string());
  }
  const char* first = !grey                                  ? "R"
                      : channels.findChannel("Y") != nullptr ? "Y"
                                                             : channels.begin().name();
  Imf::FrameBuffer buffer;
  const auto read_into = [&](const char* name, size_t channel) {
    buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, &image.bytes[channel * sizeof(float)], window,
                                         sizeof(Vec4f), sizeof(Vec4f) * image.size.x, 1, 1,
                                         channel == 3 ? 1 : 0));
  };
  read_into("G", 1);
  read_into("B", 2);
  read_into("A", 3);
  read_into(first, 0);
  input.setFrameBuffer(buffer);
  input.readPixels(window.min.y, window.max.y);
  for (size_t at = 0; grey && at < image.bytes.size(); at += sizeof(Vec4f)) {
    for (const size_t channel : {1, 2})
      std::memcpy(&image.bytes[at + channel * sizeof(float)], &image.bytes[at], sizeof(float));
  }
  return image;
}

/// Feeds stb, which by itself takes a file that is cut short for a black one, or loops on it for
/// ever.
class StbSource {
 public:
  explicit StbSource(std::string_view bytes) : rest_(bytes) {}

  static stbi_io_callbacks callbacks() {
    return {[](void* self, char* data, int size) {
              return static_cast<StbSource*>(self)->read(data, size);
            },
            [](void* self, int count) {
              std::string_view& rest = static_cast<StbSource*>(self)->rest_;
              rest.remove_prefix(std::min<size_t>(count, rest.size()));
            },
            [](void* self) { return static_cast<StbSource*>(self)->rest_.empty() ? 1 : 0; }};
  }

  [[nodiscard]] bool ran_out() const { return ran_out_; }

 private:
  int read(char* data, int size) {
    // stb's first read fills its own buffer, which takes what there is. Any other read needs all it
    // asks for.
    if (buffer_ == nullptr) buffer_ = data;
    const size_t count = rest_.copy(data, size);
    rest_.remove_prefix(count);
    ran_out_ = ran_out_ || count < (data == buffer_ ? 1 : static_cast<size_t>(size));
    if (count > 0 || data != buffer_) return static_cast<int>(count);
    *data = 1;  // A run of zero length is what it would loop on.
    return 1;
  }

  std::string_view rest_;
  const char* buffer_ = nullptr;
  bool ran_out_ = false;
};

Image read_with_stb(const std::filesystem::path& file, const std::string& bytes) {
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  const auto failure = [&] {
    return InputError("cannot decode {}: {}", file.string(), stbi_failure_reason());
  };
  Image image{};
  int channels = 0;
  if (stbi_info_from_memory(data, size, &image.size.x, &image.size.y, &channels) == 0)
    throw failure();
  check_image_size(file, image.size.x, std::abs(int64_t{image.size.y}));

  const auto load = [&](TexelType type, auto decoder) {
    StbSource source(bytes);
    const stbi_io_callbacks callbacks = StbSource::callbacks();
    const std::unique_ptr<void, void (*)(void*)> texels(
        decoder(&callbacks, &source, &image.size.x, &image.size.y, &channels, 4), stbi_image_free);
    if (source.ran_out()) throw InputError("{} is cut short", file.string());
    if (!texels) throw failure();
    image.type = type;
    image.bytes.assign(static_cast<const char*>(texels.get()), byte_count(image));
  };
  if (stbi_is_hdr_from_memory(data, size) != 0) load(TexelType::kFloat, stbi_loadf_from_callbacks);
  else if (stbi_is_16_bit_from_memory(data, size) != 0)
    load(TexelType::kUint16, stbi_load_16_from_callbacks);
  else load(TexelType::kUint8, stbi_load_from_callbacks);
  return image;
}

Image read_webp(const std::filesystem::path& file, const std::string& bytes) {
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  Vec2i size(0);
  if (WebPGetInfo(data, bytes.size(), &size.x, &size.y) != 0) {
    check_image_size(file, size.x, size.y);
    Image image{size, TexelType::kUint8, ""};
    image.bytes.resize(byte_count(image));
    if (WebPDecodeRGBAInto(data, bytes.size(), reinterpret_cast<uint8_t*>(image.bytes.data()),
                           image.bytes.size(), 4 * size.x) != nullptr)
      return image;
  }
  throw InputError("cannot decode {}: the WebP image is damaged, cut short or animated",
                   file.string());
}

void check_finite(const std::filesystem::path& file, const Image& image) {
  for (int y = 0; image.type == TexelType::kFloat && y < image.size.y; ++y) {
    for (int x = 0; x < image.size.x; ++x) {
      if (any(isnan(image.at(x, y))) || any(isinf(image.at(x, y)))) {
        throw NotFinite("{}: the texel at column {}, row {} is NaN or infinite", file.string(), x,
                        y);
      }
    }
  }
}

template <class Channel>
Vec4f texel_at(const Image& image, size_t index) {
  Vec4<Channel> texel;
  std::memcpy(&texel, &image.bytes[index * sizeof(texel)], sizeof(texel));
  return texel;
}

}  // namespace

Vec4f Image::at(int x, int y) const {
  const size_t index = static_cast<size_t>(y) * size.x + x;
  if (type == TexelType::kUint8) return texel_at<uint8_t>(*this, index) / 255.0F;
  if (type == TexelType::kUint16) return texel_at<uint16_t>(*this, index) / 65535.0F;
  return texel_at<float>(*this, index);
}

Image read_image(const std::filesystem::path& file) {
  return decode_image(file, read_file(file, INT_MAX));
}

void check_image_size(const std::filesystem::path& file, int64_t width, int64_t height) {
  if (width > kMaxTextureSide || height > kMaxTextureSide || width < 1 || height < 1) {
    throw InputError("{} is {} x {}; each side must be from 1 to {}", file.string(), width, height,
                     kMaxTextureSide);
  }
}

void check_image(const std::filesystem::path& name, const Image& image) {
  check_image_size(name, image.size.x, image.size.y);
  if (image.bytes.size() != byte_count(image))
    throw InputError("{} has {} bytes, and its size needs {}", name.string(), image.bytes.size(),
                     byte_count(image));
  check_finite(name, image);
}

Image decode_image(const std::filesystem::path& file, const std::string& bytes) {
  if (bytes.starts_with("\xff\xd8")) return decode_jpeg(file, bytes);
  if (bytes.starts_with("RIFF")) return read_webp(file, bytes);
  try {
    Image image = bytes.starts_with("v/1\x01") ? read_exr(file, bytes) : read_with_stb(file, bytes);
    check_finite(file, image);
    return image;
  } catch (const Iex::BaseExc& error) {
    throw InputError("cannot decode {}: {}", file.string(), error.what());
  }
}

}  // namespace shadekiln
