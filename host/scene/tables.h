// Makes the texels of a model's Table, from its formula or from an artist's image.
#pragma once

#include "host/job/read_material.h"

namespace shadekiln {

struct TableImage {
  std::vector<Vec4f> texels;
  Table table;  ///< Its pointer is not set.
};

TableImage bake_table(const ModelEntry& model, const ModelArguments& arguments);
TableImage read_table(const TextureSpec& image);

}  // namespace shadekiln
