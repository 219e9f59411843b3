// Everything that `shadekiln verify` checks.
#pragma once

#include "host/verify/accuracy.h"
#include "host/verify/image_agreement.h"
#include "host/verify/laws.h"

namespace shadekiln {

struct VerifyEffort {
  int random_draws = 8;
  size_t pairs_per_set = 8192;
  size_t chi_square_samples = 32768;
};

struct ModelVerdict {
  const ModelEntry* model;
  std::vector<Accuracy> accuracy;
  std::vector<LawResult> laws;
  std::vector<ImageAgreement> images;

  [[nodiscard]] bool passed() const;
};

/// Accuracy and laws. With a `gpu`, the laws are checked there. Several calls may run at once.
ModelVerdict verify_functions(const ModelEntry& model, Device& cpu, Device* gpu,
                              const VerifyEffort& effort = {});

}  // namespace shadekiln
