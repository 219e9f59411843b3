#include "host/scene/tables.h"

#include <tbb/parallel_for.h>

#include "host/image/image.h"

namespace shadekiln {

TableImage bake_table(const ModelEntry& model, const ModelArguments& arguments) {
  // Interpolation is then within 0.4% of a highlight with the default exponent of 40.
  constexpr int kSide = 512;
  TableImage result{std::vector<Vec4f>(size_t{kSide} * kSide), {nullptr, kSide, kSide, 0.5F}};
  const auto coordinate = [](size_t i) { return 2.0 * static_cast<double>(i) / (kSide - 1) - 1; };
  tbb::parallel_for(size_t{0}, result.texels.size(), [&](size_t i) {
    result.texels[i] = model.bake(arguments, coordinate(i % kSide), coordinate(i / kSide));
  });
  return result;
}

TableImage read_table(const TextureSpec& image) {
  const Image file = image_of(image.file);
  TableImage result{{}, {nullptr, file.size.x, file.size.y, 0}};
  const bool srgb = image.srgb.value_or(false) && file.type != TexelType::kFloat;
  for (int row = 0; row < file.size.y; ++row) {
    for (int x = 0; x < file.size.x; ++x) {
      // A model's result must stay non-negative, and finite in f16.
      const Vec4f texel = glm::max(file.at(x, image.flip_v ? row : file.size.y - 1 - row), 0.0F);
      const Rgbf color = (srgb ? srgb_to_linear(Rgbf(texel)) : Rgbf(texel)) * Rgbf(image.tint);
      result.texels.push_back(glm::min(Vec4f(color, texel.w), 16384.0F));
    }
  }
  return result;
}

}  // namespace shadekiln
