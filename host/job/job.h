// A whole job: the product of its sweeps, times its cameras.
#pragma once

#include "host/job/draws.h"
#include "host/job/output_spec.h"
#include "host/job/scene_spec.h"
#include "host/job/split.h"
#include "host/job/sweep.h"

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
};

class Job {
 public:
  /// Checks the tree, and every value of every sweep. Files are named relative to `base`. `source`
  /// tells apart jobs whose trees are alike: the name of a folder of assets.
  Job(Node document, const std::filesystem::path& base, std::string source = "",
      JobContext context = {});

  [[nodiscard]] uint64_t variant_count() const { return variant_count_; }
  [[nodiscard]] uint64_t view_count() const { return view_count_; }
  [[nodiscard]] uint64_t frame_count() const { return variant_count_ * view_count_; }
  [[nodiscard]] const std::vector<OutputSpec>& outputs() const { return outputs_; }
  /// With `variants: endless`, it has as many as the limit on frames allows.
  [[nodiscard]] bool is_endless() const { return endless_; }
  [[nodiscard]] uint64_t variants_per_repeat() const { return variant_count_ / repeats_; }

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] const std::vector<std::shared_ptr<const Distribution>>& draws() const {
    return draws_;
  }
  [[nodiscard]] const std::optional<Split>& split() const { return split_; }
  [[nodiscard]] const std::optional<SheetSpec>& sheet() const { return sheet_; }
  /// Whether each frame has a scene of its own.
  [[nodiscard]] bool draws_per_frame() const;
  /// How far apart the indices of variants lie that differ by one step along an axis.
  [[nodiscard]] uint64_t stride_of(size_t axis) const;

  /// For an export. It replaces an output of the same name.
  void set_output(const OutputSpec& spec);

  /// `view` matters only to draws per frame.
  [[nodiscard]] Variant variant(uint64_t index, uint64_t view = 0) const;

  /// Visits scenes that between them have every swept value, every choice and the ends of every
  /// range.
  void for_each_case(const std::function<void(const SceneSpec&)>& visit) const;

  /// Which part of `split` a frame is in.
  [[nodiscard]] const std::string& split_of(const Variant& variant, uint64_t view) const;
  /// What the keys of a variant's frames start with: letters, digits, '_' and '-'.
  [[nodiscard]] std::string key_prefix(const Variant& variant) const;
  /// The readable part of that, without the axes that `left_out` picks.
  [[nodiscard]] std::string name_of(const Variant& variant,
                                    bool (*left_out)(const Axis&) = nullptr) const;
  /// Its swept and drawn values, by their paths.
  [[nodiscard]] Json parameters(const Variant& variant) const;

  /// The job with its overrides and defaults, and its sweeps as they were written.
  [[nodiscard]] const Json& resolved() const { return resolved_; }
  /// Checksums of the files that all variants share, and the order of the sweeps. With `resolved`,
  /// it identifies the job.
  [[nodiscard]] Json inputs() const;

 private:
  [[nodiscard]] SceneSpec read(const std::vector<size_t>& steps, Drawer& drawer) const;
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
  std::map<std::string, std::filesystem::path> shared_files_;
  std::vector<OutputSpec> outputs_;
  uint64_t seed_ = 0;
  uint64_t repeats_ = 1;
  uint64_t first_repeat_;
  bool endless_ = false;
  uint64_t variant_count_ = 1;
  uint64_t view_count_ = 0;
};

std::string frame_key(const std::string& prefix, uint64_t view);

}  // namespace shadekiln
