#include <png.h>

#include <random>

#include "host/base/files.h"
#include "host/base/npy.h"
#include "host/render/png_encoder.h"
#include "tests/support/fixtures.h"

namespace shadekiln {

namespace {

/// An image's values, whatever their width.
using Samples = std::vector<uint16_t>;

/// By libpng, which is told to refuse what it would only warn of, and so checks both checksums.
Samples decode_with_libpng(std::string_view file, const PngFormat& format) {
  const auto fail = [](png_structp, png_const_charp message) { throw std::runtime_error(message); };
  struct Reader {
    png_structp png;
    png_infop info = png_create_info_struct(png);
    ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }
  } reader{png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, fail)};
  png_set_read_fn(reader.png, &file, [](png_structp png, png_bytep data, size_t size) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (rest.copy(reinterpret_cast<char*>(data), size) < size) png_error(png, "it is cut short");
    rest.remove_prefix(size);
  });
  png_read_png(reader.png, reader.info, PNG_TRANSFORM_IDENTITY, nullptr);
  EXPECT_EQ(file.size(), 0);
  const Vec2i size(png_get_image_width(reader.png, reader.info),
                   png_get_image_height(reader.png, reader.info));
  if (size != format.size || png_get_channels(reader.png, reader.info) != format.channels ||
      png_get_bit_depth(reader.png, reader.info) != 8 * format.channel_bytes)
    return {};
  Samples samples;
  for (const png_byte* row : std::span(png_get_rows(reader.png, reader.info), size.y)) {
    for (uint32_t i = 0; i < format.row_bytes(); i += format.channel_bytes)
      samples.push_back(format.channel_bytes == 1 ? row[i] : row[i] << 8U | row[i + 1]);
  }
  return samples;
}

enum class Pattern : uint8_t { kNoise, kFlat, kBlack, kRamp, kPatches, kSkewed };
constexpr int kPatternCount = 6;

Samples make_samples(const PngFormat& format, Pattern pattern, std::mt19937& random) {
  const size_t channels = format.channels;
  Samples samples(format.image_bytes() / format.channel_bytes);
  const auto any = [&] {
    return static_cast<uint16_t>(random() >> (32 - 8 * format.channel_bytes));
  };
  for (size_t i = 0, run = 0; i < samples.size() && pattern != Pattern::kBlack; ++i) {
    if (run == 0) run = 1 + random() % (1U << random() % 11);
    const uint16_t left = i < channels ? any() : samples[i - channels];
    switch (pattern) {
      case Pattern::kFlat: samples[i] = left; break;
      case Pattern::kRamp: samples[i] = left + i % channels; break;
      case Pattern::kPatches: samples[i] = --run == 0 ? any() : left; break;
      // Each step is half as common as the last, which asks for codes longer than deflate's.
      case Pattern::kSkewed: samples[i] = left + 1 + std::countr_zero(random() | 1U << 31U); break;
      default: samples[i] = any();
    }
    if (format.channel_bytes == 1) samples[i] &= 0xffU;
  }
  return samples;
}

class PngKernels : public DeviceTest {
 protected:
  static std::vector<std::string> encode_on(Device& device, const PngFormat& format,
                                            const std::vector<Samples>& images) {
    std::vector<uint8_t> bytes;
    for (const Samples& image : images) {
      for (const uint16_t sample : image) {
        bytes.push_back(sample & 0xffU);
        if (format.channel_bytes == 2) bytes.push_back(sample >> 8U);
      }
    }
    const std::unique_ptr<Queue> queue = device.make_queue();
    const Buffer<uint8_t> pixels(device, *queue, bytes);
    Buffer<std::byte> scratch;
    PngEncoder encoder;
    encoder.reserve(device, format, images.size(), scratch);
    encoder.encode(*queue, pixels.data(), scratch);
    queue->wait();
    encoder.download(device, *queue);
    queue->wait();
    std::vector<std::string> files;
    for (size_t i = 0; i < images.size(); ++i) files.emplace_back(encoder.file(i));
    return files;
  }

  std::vector<std::string> expect_lossless(const PngFormat& format,
                                           const std::vector<Samples>& images) {
    const std::vector<std::string> files = encode_on(device(), format, images);
    for (size_t i = 0; i < files.size(); ++i) {
      const std::string name = fmt::format("{}x{}-{}x{}-{}", format.size.x, format.size.y,
                                           format.channels, 8 * format.channel_bytes, i);
      EXPECT_TRUE(decode_with_libpng(files[i], format) == images[i]) << name;
      EXPECT_LE(files[i].size(), png_file_bound(format)) << name;
      keep_for_other_readers(name, format, files[i], images[i]);
    }
    return files;
  }

  std::vector<Samples> every_pattern(const PngFormat& format) {
    std::vector<Samples> images(kPatternCount);
    for (int i = 0; i < kPatternCount; ++i)
      images[i] = make_samples(format, static_cast<Pattern>(i), random);
    return images;
  }

  std::mt19937 random{2027};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.

 private:
  /// tests/python/test_png.py reads these with Pillow.
  static void keep_for_other_readers(const std::string& name, const PngFormat& format,
                                     const std::string& file, const Samples& samples) {
    const char* folder = std::getenv("SHADEKILN_KEEP_PNGS");
    if (folder == nullptr) return;
    write_file(fs::path(folder) / (name + ".png"), file);
    const Vec3<size_t> shape(format.size.y, format.size.x, format.channels);
    write_file(fs::path(folder) / (name + ".npy"),
               encode_npy("<u2", {shape.x, shape.y, shape.z},
                          {reinterpret_cast<const char*>(samples.data()), 2 * samples.size()}));
  }
};
TEST_ON_BOTH_DEVICES(PngKernels);

TEST_P(PngKernels, EveryFormatPatternAndOddSizeIsLossless) {
  for (int kind = 0; kind < 8; ++kind) {
    std::vector<Vec2i> sizes{{1, 1}, {1, 301}, {301, 1}, {255, 129}};
    for (int i = 0; i < 8; ++i) sizes.emplace_back(1 + random() % 90, 1 + random() % 40);
    for (const Vec2i& size : sizes) {
      const PngFormat format{size, 1 + kind % 4, 1 + kind / 4};
      expect_lossless(format, every_pattern(format));
    }
  }
}

TEST_P(PngKernels, LargeImagesAreLossless) {
  for (const auto& [format, pattern] : {std::pair(PngFormat{Vec2i(4096), 4, 1}, Pattern::kPatches),
                                        std::pair(PngFormat{Vec2i(4096), 1, 2}, Pattern::kNoise),
                                        std::pair(PngFormat{{1 << 14, 1}, 4, 2}, Pattern::kSkewed)})
    expect_lossless(format, {make_samples(format, pattern, random)});
}

TEST_P(PngKernels, CodesThatWouldBeTooLongAreShortened) {
  const PngFormat format{{1 << 19, 1}, 1, 1};
  const std::string file =
      expect_lossless(format, {make_samples(format, Pattern::kSkewed, random)}).at(0);
  EXPECT_LT(file.size(), 1.01 * format.image_bytes() / 4);  // Its entropy is two bits a byte.
}

TEST_P(PngKernels, FlatImagesShrinkAndNoiseHardlyGrows) {
  const PngFormat format{Vec2i(256), 4, 1};
  const std::vector<std::string> files = encode_on(device(), format, every_pattern(format));
  EXPECT_LT(files[static_cast<int>(Pattern::kFlat)].size(), format.image_bytes() / 100);
  EXPECT_LT(files[static_cast<int>(Pattern::kNoise)].size(), 1.005 * format.image_bytes());
}

TEST_P(PngKernels, NeitherTheDeviceNorTheBatchNorTheOrderOfLanesChangesAByte) {
  const PngFormat format{{131, 97}, 3, 2};
  const std::vector<Samples> images = every_pattern(format);
  const std::vector<std::string> files = encode_on(device(), format, images);
  for (size_t i = 0; i < images.size(); ++i)
    EXPECT_TRUE(encode_on(*open_cpu(37), format, {images[i]}).at(0) == files[i]) << i;
}

}  // namespace

}  // namespace shadekiln
