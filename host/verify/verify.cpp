#include "host/verify/verify.h"

#include <algorithm>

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

}  // namespace shadekiln
