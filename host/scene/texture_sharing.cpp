#include "host/scene/texture_sharing.h"

#include <algorithm>
#include <tuple>

namespace shadekiln {
namespace {

bool have_the_same_taps(const TextureBinding& a, const TextureBinding& b) {
  const auto placing = [](const TextureBinding& binding) {
    return std::tie(binding.texture.size, binding.uv_set, binding.to_image, binding.sampler.across,
                    binding.sampler.down, binding.sampler.nearest);
  };
  return placing(a) == placing(b);
}

bool can_be_in_a_set(const TextureBinding& binding) {
  constexpr int kAlpha = 3;
  return binding.texture.type == TexelType::kUint8 && binding.channel != kAlpha;
}

/// Returns its place, or kNoSlot if the set is full.
int add_to(TextureSet& set, const TextureView& texture) {
  const auto place =
      static_cast<int>(std::find(set.texels, set.texels + set.count, texture.texels) - set.texels);
  if (place == TextureSet::kMost) return kNoSlot;
  if (place < set.count) return place;
  std::fill(set.texels + place, std::end(set.texels), texture.texels);
  set.srgb[set.count++] = texture.srgb;
  return place;
}

/// Makes a set of the largest group of bindings that can share one.
void choose_set(Material& material, std::span<TextureBinding> bindings) {
  const auto goes_with = [](const TextureBinding& first) {
    return [&first](const TextureBinding& other) {
      return can_be_in_a_set(first) && can_be_in_a_set(other) && have_the_same_taps(first, other);
    };
  };
  const auto first = std::ranges::max_element(bindings, {}, [&](const TextureBinding& binding) {
    return std::ranges::count_if(bindings, goes_with(binding));
  });
  material.set_binding = static_cast<int>(first - bindings.begin());
  for (TextureBinding& binding : bindings) {
    if (goes_with(*first)(binding)) binding.place_in_set = add_to(material.set, binding.texture);
  }
  if (material.set.count >= TextureSet::kFewest) return;
  material.set = {};
  for (TextureBinding& binding : bindings) binding.place_in_set = kNoSlot;
}

}  // namespace

void share_texture_reads(Material& material, std::span<TextureBinding> bindings) {
  choose_set(material, bindings);
  // glTF packs roughness, metallic and often occlusion into one image.
  for (size_t i = 1; i < bindings.size(); ++i) {
    const TextureBinding& last = bindings[i - 1];
    bindings[i].reads_as_the_last =
        bindings[i].texture.texels == last.texture.texels && have_the_same_taps(bindings[i], last);
  }
}

}  // namespace shadekiln
