#include "host/assets/formats/specular_glossiness.h"

#include <tbb/parallel_for.h>

#include "kernels/math/srgb.h"

namespace shadekiln {
namespace {

constexpr float kDielectric = 0.04F;

float brightness(const Rgbf& color) {
  return sqrt(dot(color * color, Rgbf(0.299F, 0.587F, 0.114F)));
}

/// Of a dielectric, over its diffuse colour
float albedo_gain(const Rgbf& specular) {
  return (1 - max_component(specular)) / (1 - kDielectric);
}

/// The albedo and the metallic whose diffuse and specular colours are as bright as these.
Vec4f to_metallic(const Rgbf& diffuse, const Rgbf& specular) {
  const Rgbf scattered = diffuse * albedo_gain(specular);
  // Eliminating the albedo from d = ρ (1 − m) and s = 0.04 (1 − m) + ρ m leaves a quadratic.
  const float b = brightness(scattered) + brightness(specular) - 2 * kDielectric;
  const float c = kDielectric - brightness(specular);
  const float metallic =
      c >= 0 ? 0 : saturate((sqrt(b * b - 4 * kDielectric * c) - b) / (2 * kDielectric));
  const Rgbf as_dielectric = scattered / max(1 - metallic, 1e-6F);
  const Rgbf as_metal = (specular - kDielectric * (1 - metallic)) / max(metallic, 1e-6F);
  return {glm::clamp(mix(as_dielectric, as_metal, metallic * metallic), 0.0F, 1.0F), metallic};
}

/// A factor times a texture, if there is one.
class GlossInput {
 public:
  GlossInput(const Vec4f& factor, const std::optional<TextureSpec>& texture, const AssetFile& asset,
             const std::vector<SourceImage>& images)
      : factor_(factor),
        image_(texture ? decode_texture(*texture, asset, images)
                       : Image{{1, 1}, TexelType::kUint8, std::pmr::string(4, '\xff')}) {}

  [[nodiscard]] Vec2i size() const { return image_.size; }

  [[nodiscard]] Vec4f at(int x, int y, const Vec2i& of) const {
    const Vec4f texel = image_.at(x * size().x / of.x, y * size().y / of.y);
    if (image_.type != TexelType::kUint8)
      return Vec4f(srgb_to_linear(Rgbf(texel)), texel.w) * factor_;
    const Vec3<uint32_t> bytes = Rgbf(texel) * 255.0F + 0.5F;
    return Vec4f(srgb_byte_to_linear(bytes.x), srgb_byte_to_linear(bytes.y),
                 srgb_byte_to_linear(bytes.z), texel.w) *
           factor_;
  }

 private:
  Vec4f factor_;
  Image image_;
};

}  // namespace

void convert_specular_glossiness(const Vec4<double>& factors,
                                 const std::optional<TextureSpec>& texture, const AssetFile& asset,
                                 MaterialSpec& material, std::vector<SourceImage>& images) {
  const ParameterValue color = material["albedo"];
  const Vec4f constant = to_metallic(color.constant, Vec3d(factors));
  material["albedo"] = {Vec3d(constant), {}};
  material["metallic"] = {Vec3d(constant.w), {}};
  material["roughness"] = {Vec3d(1 - factors.w), {}};
  const std::optional<TextureSpec> placement = color.texture ? color.texture : texture;
  if (!placement) return;
  if (!texture && brightness(Vec3d(factors)) <= kDielectric) {
    // No texel is metal, so the diffuse map serves as it is. Most such files are like this.
    material["albedo"].texture.emplace(*placement).tint *= albedo_gain(Vec3d(factors));
    return;
  }

  const GlossInput diffuse(Vec4f(color.constant, 1), color.texture, asset, images);
  const GlossInput specular(factors, texture, asset, images);
  const Vec2i size = glm::max(diffuse.size(), specular.size());
  Image albedo{size, TexelType::kUint8, std::pmr::string(size_t{4} * size.x * size.y, '\xff')};
  Image packed{size, TexelType::kUint8, std::pmr::string(albedo.bytes.size(), '\xff')};
  tbb::parallel_for(0, size.y, [&](int y) {
    for (int x = 0; x < size.x; ++x) {
      const Vec4f gloss = specular.at(x, y, size);
      const Vec4f converted = to_metallic(diffuse.at(x, y, size), gloss);
      const Rgbf numbers(0, saturate(1 - gloss.w), converted.w);
      const size_t first = size_t{4} * (y * size.x + x);
      for (int i = 0; i < 3; ++i) {
        albedo.bytes[first + i] = static_cast<char>(linear_to_srgb_byte(converted[i]));
        packed.bytes[first + i] = static_cast<char>(std::lrint(255 * numbers[i]));
      }
    }
  });

  const auto bind = [&](const char* parameter, size_t image, std::optional<int> channel) {
    TextureSpec& spec = material[parameter].texture.emplace(*placement);
    spec.tint = Vec3d(1);
    spec.image = image;
    spec.channel = channel;
  };
  bind("albedo", images.size(), {});
  bind("roughness", images.size() + 1, 1);
  bind("metallic", images.size() + 1, 2);
  images.push_back({"", "", std::move(albedo)});
  images.push_back({"", "", std::move(packed)});
}

}  // namespace shadekiln
