// Turns a specular-glossiness material into a metallic-roughness one.
#pragma once

#include "host/assets/formats/mesh_file.h"

namespace shadekiln {

/// The material's albedo is the diffuse colour, and is replaced. `factors` and `texture` hold the
/// specular colour and the glossiness. Textures are converted texel by texel, into new `images`.
void convert_specular_glossiness(const Vec4<double>& factors,
                                 const std::optional<TextureSpec>& texture, const AssetFile& asset,
                                 MaterialSpec& material, std::vector<SourceImage>& images);

}  // namespace shadekiln
