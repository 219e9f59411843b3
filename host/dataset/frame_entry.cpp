#include "host/dataset/frame_entry.h"

#include "host/dataset/layout.h"

namespace shadekiln {

Json frame_entry(const Job& job, const Variant& variant, const BatchFrame& frame,
                 const std::string& prefix, uint64_t repeats) {
  Json entry{{"index", variant.index * job.view_count() + frame.view},
             {"key", frame_key(prefix, frame.view)},
             {"view", frame.view},
             {"width", variant.scene.image.size.x},
             {"height", variant.scene.image.size.y},
             {"files", Json::object()},
             {"camera", camera_as_json(frame.camera)},
             {"parameters", job.parameters(variant)}};
  if (job.resolved().contains("variants")) entry["repeat"] = variant.repeat;
  if (job.split()) entry["split"] = job.split_of(variant, frame.view, repeats);
  return entry;
}

}  // namespace shadekiln
