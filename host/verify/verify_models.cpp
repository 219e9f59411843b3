#include "host/verify/verify_models.h"

#include <tbb/parallel_for.h>

#include "host/base/error.h"

namespace shadekiln {

std::vector<const ModelEntry*> models_named(const std::vector<std::string>& names) {
  std::vector<const ModelEntry*> models;
  for (const std::string_view name :
       names.empty() ? model_names() : Names(names.begin(), names.end()))
    models.push_back(&find_model(name));
  return models;
}

Verification verify_models(const std::vector<const ModelEntry*>& models, Device& device,
                           bool with_json, const std::atomic<bool>* stop) {
  const std::unique_ptr<Device> cpu = open_cpu();
  Device* gpu = device.is_gpu() ? &device : nullptr;
  std::vector<ModelVerdict> verdicts(models.size());
  std::vector<Json> entries(models.size());
  tbb::parallel_for(size_t{0}, models.size(), [&](size_t i) {
    if (stop != nullptr && *stop) throw Stopped();
    verdicts[i] = verify_functions(*models[i], *cpu, gpu);
    if (gpu != nullptr) verdicts[i].images = compare_images(*models[i], *cpu, *gpu);
    if (!with_json) return;
    entries[i] = verdict_as_json(verdicts[i]);
    entries[i]["albedo"] = albedo_curves(*models[i], device);
  });
  if (!with_json) return {verdicts, {}};
  return {verdicts,
          {{"passed", std::ranges::all_of(verdicts, &ModelVerdict::passed)},
           {"gpu_checked", gpu != nullptr},
           {"device", device.id()},
           {"device_name", device.name()},
           {"tolerance", {{"ulps", kToleranceUlps}, {"input_ulps", kInputUlps}}},
           {"models", entries},
           {"ggx_study", ggx_study(device)}}};
}

}  // namespace shadekiln
