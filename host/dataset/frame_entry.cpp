#include "host/dataset/frame_entry.h"

#include "host/dataset/layout.h"

namespace shadekiln {

Json frame_entry(const Job& job, const Variant& variant, const BatchFrame& frame,
                 const std::string& prefix, uint64_t repeats) {
  // With room for what a dataset adds, too.
  constexpr size_t kMostFields = 24;
  Json entry = object_with_room(kMostFields);
  entry["index"] = variant.index * job.view_count() + frame.view;
  entry["key"] = frame_key(prefix, frame.view);
  entry["view"] = frame.view;
  entry["width"] = variant.scene.image.size.x;
  entry["height"] = variant.scene.image.size.y;
  entry["files"] = Json::object();
  entry["camera"] = camera_as_json(frame.camera);
  entry["parameters"] = job.parameters(variant);
  if (job.resolved().contains("variants")) entry["repeat"] = variant.repeat;
  if (job.split()) entry["split"] = job.split_of(variant, frame.view, repeats);
  return entry;
}

}  // namespace shadekiln
