// COCO: one list of images, boxes and run-length masks, or one for each split.
#include <set>

#include "host/dataset/boxes.h"

namespace shadekiln {
namespace {

std::string annotations_of(const std::string& split) {
  return split.empty() ? "annotations.json" : "annotations_" + split + ".json";
}

/// In the order of their ids. Version 1 of the format had those that its frames show.
std::vector<std::string> category_names(const IndexRequest& request) {
  if (!request.is_version_1()) return request.description.at("categories");
  std::set<std::string> seen;
  for (const Json& entry : request.entries) {
    for (const Json& object : parse_json(request.read(entry, "objects")))
      seen.insert(object.at("category").get<std::string>());
  }
  return {seen.begin(), seen.end()};
}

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

  [[nodiscard]] std::vector<std::string> index_names(const Json& description) const override {
    std::vector<std::string> names = split_names(description);
    for (std::string& name : names) name = annotations_of(name);
    return names.empty() ? std::vector{annotations_of("")} : names;
  }

  void make_indexes(const IndexRequest& request) const override {
    std::map<std::string, size_t> category_ids;
    Json categories = Json::array();
    for (const std::string& name : category_names(request))
      categories.push_back({{"id", category_ids[name] = categories.size() + 1}, {"name", name}});

    // Kept as text, which takes a tenth of the memory.
    struct Lists {
      std::string images;
      std::string annotations;
    };
    std::map<std::string, Lists> by_file;
    if (!request.is_version_1()) {
      for (const std::string& file : index_names(request.description)) by_file[file];
    }
    const auto append = [](std::string& list, const Json& item) {
      list += (list.empty() ? "\n" : ",\n") + to_text(item);
    };
    size_t image = 0;
    size_t annotation = 0;
    for (const Json& entry : request.entries) {
      Lists& lists = by_file[annotations_of(entry.value("split", ""))];
      append(lists.images, {{"id", ++image},
                            {"file_name", entry.at("files").at("rgb")},
                            {"width", entry.at("width")},
                            {"height", entry.at("height")}});
      for (const Json& object : parse_json(request.read(entry, "objects"))) {
        const auto category = category_ids.find(object.at("category"));
        if (category == category_ids.end())
          throw InputError("{} has the category {}, which is not one of the dataset's",
                           to_text(entry["files"]["objects"]), to_text(object["category"]));
        append(lists.annotations,
               {{"id", ++annotation},
                {"image_id", image},
                {"category_id", category->second},
                {"instance", object.at("id")},
                {"bbox", object.at("bbox")},
                {"area", object.at("area")},
                {"iscrowd", 0},
                {"segmentation",
                 {{"size", {entry["height"], entry["width"]}}, {"counts", object.at("counts")}}}});
      }
    }
    for (const auto& [file, lists] : by_file) {
      request.write(
          file,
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
