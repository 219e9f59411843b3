#include "host/image/image.h"

#include <stb/stb_image_write.h>

#include "host/base/files.h"
#include "host/image/image_codecs.h"
#include "kernels/math/random.h"
#include "tests/support/fixtures.h"

namespace shadekiln {
namespace {

using Images = ScratchTest;

TEST_F(Images, OfEveryTypeAreReadWholeAndRefusedWhenCut) {
  constexpr int kSide = 32;
  std::vector<uint8_t> bytes;
  std::vector<float> floats;
  for (uint32_t i = 0; i < 3 * kSide * kSide; ++i) floats.push_back(bytes.emplace_back(hash(i)));
  write("a.png", encode_png(ImageView<uint8_t>{bytes.data(), Vec2i(kSide), 3}));
  write("a.jpg", encode_jpg({bytes.data(), Vec2i(kSide), 3}));
  write("a.hdr", encode_hdr({floats.data(), Vec2i(kSide), 3}));
  write("a.exr", encode_exr({floats.data(), Vec2i(kSide), 3}));
  stbi_write_tga(path("a.tga").c_str(), kSide, kSide, 3, bytes.data());
  stbi_write_bmp(path("a.bmp").c_str(), kSide, kSide, 3, bytes.data());

  for (const std::string name : {"a.png", "a.jpg", "a.hdr", "a.exr", "a.tga", "a.bmp"}) {
    EXPECT_EQ(read_image(path(name)).size, Vec2i(kSide));
    const std::string whole = read_file(path(name));
    for (const size_t size : {size_t{20}, whole.size() / 2, whole.size() - 20}) {
      EXPECT_THAT(input_error_of([&] { read_image(write(name, whole.substr(0, size))); }),
                  HasSubstr(name))
          << size;
    }
  }
}

TEST_F(Images, AHarmlessFlawInAJpegHidesNoLossOfTexels) {
  constexpr int kSide = 32;
  std::vector<uint8_t> texels;
  for (uint32_t i = 0; i < 3 * kSide * kSide; ++i) texels.push_back(hash(i));
  const std::string whole = encode_jpg({texels.data(), Vec2i(kSide), 3});
  std::string flawed = whole;
  flawed.insert(flawed.find("\xff\xdb"), "padding");
  EXPECT_EQ(decode_image("a.jpg", flawed).bytes, decode_image("a.jpg", whole).bytes);

  for (const std::string& sound : {whole, flawed}) {
    const auto refusal = [](const std::string& bytes) {
      return input_error_of([&] { decode_image("a.jpg", bytes); });
    };
    const std::string cut = sound.substr(0, sound.size() - 200);
    EXPECT_THAT(refusal(cut), HasSubstr("a.jpg is cut short"));
    EXPECT_THAT(refusal(cut + "\xff\xd9"), HasSubstr("premature end of data segment"));
    std::string without_table = sound;
    without_table[sound.find("\xff\xda") + 6] = 0x33;  // Of the scan's first component
    EXPECT_THAT(refusal(without_table), HasSubstr("Huffman table 0x03 was not defined"));
  }
}

}  // namespace
}  // namespace shadekiln
