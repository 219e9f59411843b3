// The one list of models. The job reader, `models`, the kernels, the benchmarks and the tests all
// follow it. CMake writes model_headers.h, which includes every header in kernels/models/.
#pragma once

#include "model_headers.h"

namespace shadekiln {

template <class... Models>
struct ModelList {
  /// Calls `function` with the model at `index`.
  template <class Function>
  SK_HD static void visit(int index, const Function& function) {
    int position = 0;
    (void)((index == position++ && (function(Models{}), true)) || ...);
  }

  template <class Function>
  static void for_each(const Function& function) {
    (function(Models{}), ...);
  }
};

// clang-format off
using AllModels = ModelList<
    Lambert,
    HalfLambert,
    Phong,
    BlinnPhong,
    Banded,
    Minnaert,
    OrenNayar,
    AnisoSine,
    GgxNdf,
    Ggx,
    Pbr,
    Wrap,
    Skin,
    Ward,
    AshikhminShirley,
    GgxAniso,
    Beckmann,
    Burley,
    Eon,
    Sheen,
    Glass,
    Unlit,
    Translucent,
    SingleScatter,
    TextureDiffusion,
    RandomWalk
>;
// clang-format on

}  // namespace shadekiln
