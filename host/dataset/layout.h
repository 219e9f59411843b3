// `--format`: which files a frame has, where they go, and the indexes that a reader expects.
#pragma once

#include "host/dataset/encode_output.h"
#include "host/render/batch_slot.h"

namespace shadekiln {

inline constexpr std::array<std::string_view, 7> kLayoutNames{
    "folder", "webdataset", "nerf", "nerfstudio", "colmap", "diligent", "coco"};

/// One frame of a slot's batch.
struct FinishedFrame {
  const Job& job;
  const BatchSlot& slot;
  size_t index;
  std::string prefix;  ///< Of its key
  /// The classes that a dataset has settled for its files, by their names in the job
  const std::map<std::string, std::string>* category_of = nullptr;

  [[nodiscard]] const BatchFrame& frame() const { return slot.batch().frames[index]; }
  [[nodiscard]] const Scene& scene() const { return slot.batch().scene_of(frame()); }
  [[nodiscard]] Vec2i size() const { return scene().variant.scene.image.size; }
  [[nodiscard]] std::string key() const { return frame_key(prefix, frame().view); }

  template <class Pixel>
  [[nodiscard]] std::span<const Pixel> pixels(Output output) const {
    const std::string_view bytes = slot.image(output, index);
    return {reinterpret_cast<const Pixel*>(bytes.data()), bytes.size() / sizeof(Pixel)};
  }
};

struct FrameFile {
  std::string name;  ///< Its key in the entry's "files"
  std::string path;  ///< From the dataset's folder
  FileBytes bytes;
};

/// The frames of one folder, in order, and the means to read their files and write its indexes.
struct IndexRequest {
  const Json& description;
  std::vector<Json> entries;
  std::function<std::string(const Json& entry, const char* name)> read;
  /// `name` is from that folder.
  std::function<void(const std::string& name, const std::string& bytes)> write;

  /// Such a dataset is checked against the indexes that its version had.
  [[nodiscard]] bool is_version_1() const { return description.at("format_version") == 1; }
  /// One of an entry's files, from that folder.
  static std::string local_path(const Json& entry, const char* name);
};

/// The base class is `--format folder`.
class Layout {
 public:
  virtual ~Layout() = default;

  /// Throws InputError for an unknown one.
  static std::unique_ptr<Layout> named(std::string_view name);

  /// Adds the outputs that it needs. Throws InputError if it cannot hold the job.
  virtual void adapt(Job& /*job*/) const {}

  /// What its usual readers would get wrong in a job that it can hold, or nothing.
  [[nodiscard]] virtual std::string caution(const Job& /*job*/) const { return ""; }

  /// Whether `make_files` reads an output's pixels, beyond making its own file.
  [[nodiscard]] virtual bool reads(Output /*output*/) const { return false; }

  /// Adds to the frame's manifest entry what `make_indexes` will need, and gives its files. A
  /// layout that has indexes sets "folder", which is empty or ends in a slash.
  virtual std::vector<FrameFile> make_files(const FinishedFrame& frame, Json& entry) const;

  /// They must follow from the request alone, so that `check` can make them again.
  virtual void make_indexes(const IndexRequest& /*request*/) const {}
  /// Those at the top of a dataset. `folders` have the most frames; the request has the first's.
  virtual void make_top_indexes(const std::vector<std::string>& /*folders*/,
                                const IndexRequest& /*request*/) const {}
  /// Every index that a folder, or the top, may have.
  [[nodiscard]] virtual std::vector<std::string> index_names(const Json& /*description*/) const {
    return {};
  }
  /// Where a frame comes in its folder's indexes.
  [[nodiscard]] virtual uint64_t rank_of(const Json& entry) const { return entry.at("index"); }

 protected:
  /// One for each of the job's outputs. `stem_of` gives a path without its extension.
  static std::vector<FrameFile> output_files(
      const FinishedFrame& frame, Json& entry,
      const std::function<std::string(const OutputSpec&)>& stem_of);

  /// Adds rgb as png if the job has none. Throws InputError if its type is not one of these.
  static void require_rgb(Job& job, std::string_view format, std::initializer_list<FileType> types);
  /// Without a file, unless the job asks for one.
  static void require_image(Job& job, Output output);
};

std::unique_ptr<Layout> nerf_layout();
std::unique_ptr<Layout> nerfstudio_layout();
std::unique_ptr<Layout> colmap_layout();
std::unique_ptr<Layout> diligent_layout();
std::unique_ptr<Layout> coco_layout();

/// The names of a dataset's splits that have a share.
std::vector<std::string> split_names(const Json& description);

/// As the manifest has it.
Json camera_as_json(const Camera& camera);
Camera camera_from_json(const Json& camera);

}  // namespace shadekiln
