// COCO: one list of images, boxes and run-length masks, or one for each split.
#include "host/dataset/boxes.h"

namespace shadekiln {
namespace {

class CocoLayout final : public Layout {
 public:
  void adapt(Job& job) const override {
    require_rgb(job, "coco", {FileType::kPng, FileType::kJpg});
    require_image(job, Output::kBoxes);
  }

  std::vector<FrameFile> make_files(const FinishedFrame& frame, Json& entry) const override {
    entry["folder"] = "";
    std::vector<FrameFile> files = output_files(frame, entry, [&](const OutputSpec& spec) {
      return fmt::format("{}/{}", spec.output == Output::kRgb ? "images" : spec.name(),
                         frame.key());
    });
    files.push_back({"objects", fmt::format("objects/{}.json", frame.key()),
                     to_text(find_boxes(frame, true)) + "\n"});
    return files;
  }

  void make_indexes(const IndexRequest& request) const override {
    std::map<std::string, size_t> category_ids;
    for (const Json& entry : request.entries) {
      for (const Json& object : Json::parse(request.read(entry, "objects")))
        category_ids[object.at("category")];
    }
    Json categories = Json::array();
    for (auto& [name, id] : category_ids)
      categories.push_back({{"id", id = categories.size() + 1}, {"name", name}});

    // Kept as text, which takes a tenth of the memory.
    struct Lists {
      std::string images;
      std::string annotations;
    };
    std::map<std::string, Lists> by_split;
    const auto append = [](std::string& list, const Json& item) {
      list += (list.empty() ? "\n" : ",\n") + to_text(item);
    };
    size_t image = 0;
    size_t annotation = 0;
    for (const Json& entry : request.entries) {
      Lists& lists =
          by_split[entry.contains("split") ? "_" + entry["split"].get<std::string>() : ""];
      append(lists.images, {{"id", ++image},
                            {"file_name", entry.at("files").at("rgb")},
                            {"width", entry.at("width")},
                            {"height", entry.at("height")}});
      for (const Json& object : Json::parse(request.read(entry, "objects"))) {
        append(lists.annotations,
               {{"id", ++annotation},
                {"image_id", image},
                {"category_id", category_ids[object.at("category")]},
                {"instance", object.at("id")},
                {"bbox", object.at("bbox")},
                {"area", object.at("area")},
                {"iscrowd", 0},
                {"segmentation",
                 {{"size", {entry["height"], entry["width"]}}, {"counts", object.at("counts")}}}});
      }
    }
    for (const auto& [split, lists] : by_split) {
      request.write(
          "annotations" + split + ".json",
          fmt::format(
              R"({{"info":{{"description":"Rendered by Shadekiln"}},"licenses":[],"categories":{},"images":[{}],"annotations":[{}]}})"
              "\n",
              to_text(categories), lists.images, lists.annotations));
    }
  }
};

}  // namespace

std::unique_ptr<Layout> coco_layout() { return std::make_unique<CocoLayout>(); }

}  // namespace shadekiln
