// A whole job: the product of its sweeps, times its cameras.
#pragma once

#include "host/job/asset_catalog.h"
#include "host/job/draws.h"
#include "host/job/frame_keys.h"
#include "host/job/output_spec.h"
#include "host/job/scene_spec.h"
#include "host/job/split.h"

namespace shadekiln {

/// One combination of the sweeps' values, with its draws.
struct Variant {
  uint64_t index;
  std::vector<size_t> steps;  ///< Its position along each axis.
  uint64_t repeat;
  uint64_t hash;  ///< Of its swept values and its repeat.
  /// The job's, mixed with the swept meshes and the repeat, and no other swept value: a sweep over
  /// models or lights then has the same draws and noise in every picture, and gives paired images.
  uint64_t seed;
  SceneSpec scene;
  Json drawn;  ///< By their paths
  std::vector<OutputSpec> outputs;
  /// Files that were drawn first, and could not be used.
  std::vector<FileReference> passed_over{};

  [[nodiscard]] bool wants(Output output) const {
    return std::ranges::count(outputs, output, &OutputSpec::output) > 0;
  }
};

/// The axes along a contact sheet's sides.
struct SheetSpec {
  std::optional<size_t> rows;
  std::optional<size_t> columns;
};

/// What a program, and no job file, can add to a job.
struct JobContext {
  GivenFiles files{};
  bool allows_endless = false;
  uint64_t first_repeat = 0;  ///< The number of the first of `variants`
  /// The folder that its dataset goes to, so that its patterns match none of its own frames.
  std::filesystem::path output{};
};

class Job {
 public:
  /// Checks the tree, and every value of every sweep. Files are named relative to `base`. `source`
  /// tells apart jobs whose trees are alike: the name of a folder of assets.
  Job(Node document, const std::filesystem::path& base, std::string source = "",
      JobContext context = {});

  [[nodiscard]] uint64_t variant_count() const { return keys_.variant_count(); }
  [[nodiscard]] uint64_t view_count() const { return keys_.views; }
  [[nodiscard]] uint64_t frame_count() const { return keys_.frame_count(); }
  [[nodiscard]] const std::vector<OutputSpec>& outputs() const { return outputs_; }
  /// With `variants: endless`, it has as many as the limit on frames allows.
  [[nodiscard]] bool is_endless() const { return endless_; }
  [[nodiscard]] uint64_t variants_per_repeat() const { return keys_.variants_per_repeat(); }
  [[nodiscard]] const FrameKeys& keys() const { return keys_; }
  [[nodiscard]] const InputFiles& files() const { return files_; }
  [[nodiscard]] const AssetCatalog& catalog() const { return catalog_; }

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] const std::vector<std::shared_ptr<const Distribution>>& draws() const {
    return draws_;
  }
  [[nodiscard]] const std::optional<Split>& split() const { return split_; }
  [[nodiscard]] const std::optional<SheetSpec>& sheet() const { return sheet_; }
  /// Whether each frame has a scene of its own.
  [[nodiscard]] bool draws_per_frame() const { return draws_per_frame_; }
  /// How far apart the indices of variants lie that differ by one step along an axis.
  [[nodiscard]] uint64_t stride_of(size_t axis) const;

  /// For an export. It replaces an output of the same name.
  void set_output(const OutputSpec& spec);

  /// `view` matters only to draws per frame. A choice that gives a file with one of the `unusable`
  /// names is drawn again, if it has others. `met` are those of them that its draws are known to
  /// give, which saves reading the scene to find them.
  [[nodiscard]] Variant variant(uint64_t index, uint64_t view = 0,
                                const std::set<std::string>& unusable = {},
                                const std::vector<FileReference>& met = {}) const;

  /// Visits scenes that between them have every swept value, every choice and the ends of every
  /// range.
  void for_each_case(const std::function<void(const SceneSpec&)>& visit) const;

  /// Which part of `split` a frame is in. `repeats` is the job's number of `variants` as it was
  /// when the variant joined a dataset; by default, as it is now.
  [[nodiscard]] const std::string& split_of(const Variant& variant, uint64_t view,
                                            std::optional<uint64_t> repeats = {}) const;
  /// What the keys of a variant's frames start with: letters, digits, '_' and '-'.
  [[nodiscard]] std::string key_prefix(const Variant& variant,
                                       std::optional<uint64_t> repeats = {}) const;
  /// The readable part of that, without the axes that `left_out` picks.
  [[nodiscard]] std::string name_of(const Variant& variant,
                                    bool (*left_out)(const Axis&) = nullptr) const;
  /// Its swept and drawn values, by their paths.
  [[nodiscard]] Json parameters(const Variant& variant) const;

  /// The job with its overrides and defaults, and its sweeps as they were written.
  [[nodiscard]] const Json& resolved() const { return resolved_; }
  /// The name of its folder of assets, if it is the job of one.
  [[nodiscard]] const std::string& source() const { return source_; }
  /// For each choice, by its path, checksums of what it chooses from.
  [[nodiscard]] std::map<std::string, std::vector<std::string>> choice_checksums() const;

 private:
  [[nodiscard]] SceneSpec read(const std::vector<size_t>& steps, Drawer& drawer) const;
  [[nodiscard]] std::string stem_of(const SceneSpec& scene) const;
  /// As for_each_case, without the first variant.
  void for_each_other_case(const std::function<void(const SceneSpec&)>& visit) const;
  void count_frames();
  void read_sheet(const Value& sheet);

  std::unique_ptr<Node> root_;  // The axes point into it.
  Json resolved_;
  std::string source_;
  std::vector<Axis> axes_;
  std::vector<std::shared_ptr<const Distribution>> draws_;
  std::optional<Split> split_;
  std::optional<SheetSpec> sheet_;
  mutable InputFiles files_;
  AssetCatalog catalog_;
  FrameKeys keys_;
  std::vector<OutputSpec> outputs_;
  uint64_t seed_ = 0;
  uint64_t first_repeat_;
  bool endless_ = false;
  bool draws_per_frame_ = false;
};

}  // namespace shadekiln
