#include "host/analysis/verify.h"

#include <algorithm>

#include "host/render/memory_sink.h"

namespace shadekiln {

bool ModelVerdict::passed() const {
  return std::ranges::all_of(accuracy, &Accuracy::passed) &&
         std::ranges::all_of(laws, &LawResult::passed) &&
         std::ranges::all_of(images, &ImageAgreement::passed);
}

ModelVerdict verify_functions(const ModelEntry& model, Device& cpu, Device* gpu,
                              const VerifyEffort& effort) {
  const std::vector<ParameterSet> sets = parameter_sets(model, effort.random_draws);
  ModelUnderTest on_cpu(model, cpu);
  const auto on_gpu = gpu != nullptr ? std::make_unique<ModelUnderTest>(model, *gpu) : nullptr;
  return {&model,
          measure_accuracy(on_cpu, on_gpu.get(), sets, effort.pairs_per_set),
          check_laws(on_gpu ? *on_gpu : on_cpu, sets, effort.chi_square_samples),
          {}};
}

std::vector<ImageAgreement> compare_images(const ModelEntry& model, Device& cpu, Device& gpu) {
  constexpr const char* kScene = R"(
image: {width: 192, height: 192}
render: {precision: {each: [f64, f32, f16]}}
objects: [{shape: knot}]
lights:
  - {type: directional, from: [-1, 1, 1], irradiance: [2.5, 2, 1.5]}
  - {type: point, position: [2, 0, -1], intensity: [3, 4, 6]}
cameras: [{azimuth: 20, elevation: 15}])";
  Node document = parse_document(kScene, "verify");
  assign(document, fmt::format("objects.0.material.model={}", model.info.name));
  const Job job(std::move(document), "");
  const std::vector<RenderedFrame> from_cpu = render_to_memory(cpu, job);
  const std::vector<RenderedFrame> from_gpu = render_to_memory(gpu, job);
  std::vector<ImageAgreement> results;
  results.reserve(kPrecisions.size());
  for (size_t i = 0; i < kPrecisions.size(); ++i)
    results.push_back({kPrecisions[i], share_within(from_cpu[i], from_gpu[i], 1)});
  return results;
}

}  // namespace shadekiln
