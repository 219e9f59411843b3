// Kernels that exist only for the tests.
#pragma once

#include "host/models/catalog.h"
#include "kernels/bvh/traverse.h"

namespace shadekiln {

enum class Fault : uint8_t { kLostCosine, kNotReciprocal, kWrongPdf, kNoClamp };

/// A model with one fault planted in it, and the claims of the sound model that it was made from.
const ModelEntry& faulty_model(Fault fault);
/// `ggx`, with every result 0.1% too large on a GPU or with Executor::lane_shuffle set.
const ModelEntry& model_on_a_faulty_device();

/// For each pair: the sum, difference, product and quotient, by Half and then by both lanes of
/// Half2.
struct HalfResults {
  Half scalar[4];
  Half first_lane[4];
  Half second_lane[4];
};

void do_half_arithmetic(const Executor& executor, const Half* a, const Half* b,
                        HalfResults* results, size_t count);

/// `ggx` on scalar halves, as the renderer runs it.
void run_ggx_unpacked(const Executor& executor, const ModelCall& call);

struct RayTest {
  SceneBvh bvh;
  bool brute_force;  ///< It tries every triangle, and uses no tree.
  const Ray* rays;
  RayHit* hits;
};

void trace_rays(const Executor& executor, const RayTest& test, size_t count);

}  // namespace shadekiln
