#include "host/dataset/boxes.h"

namespace shadekiln {

Json find_boxes(const FinishedFrame& frame, bool masks) {
  struct Found {
    Vec2i low{INT32_MAX};
    Vec2i high{0};
    int area = 0;
    int covered = 0;  ///< By `counts`
    std::vector<int> counts;
    const std::string* category = nullptr;  ///< Of the first object with its id
  };
  const Vec2i size = frame.size();
  const std::span<const uint32_t> ids = frame.pixels<uint32_t>(Output::kBoxes);
  std::map<uint32_t, Found> by_id;
  for (int x = 0; x < size.x; ++x) {
    for (int top = 0, end = 0; top < size.y; top = end) {
      const uint32_t id = ids[top * size.x + x];
      while (end < size.y && ids[end * size.x + x] == id) ++end;
      if (id == 0) continue;
      Found& found = by_id[id];
      found.low = glm::min(found.low, {x, top});
      found.high = glm::max(found.high, {x + 1, end});
      found.area += end - top;
      const int gap = x * size.y + top - std::exchange(found.covered, x * size.y + end);
      if (gap > 0 || found.counts.empty()) found.counts.insert(found.counts.end(), {gap, 0});
      found.counts.back() += end - top;
    }
  }

  for (const ObjectSpec& object : frame.scene().variant.scene.objects) {
    const auto found = by_id.find(object.id);
    if (found == by_id.end() || found->second.category != nullptr) continue;
    found->second.category = object.is_named_by_file && frame.category_of != nullptr
                                 ? &frame.category_of->at(object.mesh.name)
                                 : &object.category;
  }

  Json boxes = Json::array();
  for (auto& [id, found] : by_id) {
    const Vec2i extent = found.high - found.low;
    boxes.push_back({{"id", id},
                     {"category", *found.category},
                     {"bbox", {found.low.x, found.low.y, extent.x, extent.y}},
                     {"area", found.area}});
    if (found.covered < size.x * size.y) found.counts.push_back(size.x * size.y - found.covered);
    if (masks) boxes.back()["counts"] = found.counts;
  }
  return boxes;
}

}  // namespace shadekiln
