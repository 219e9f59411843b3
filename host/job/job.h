// A whole job: the product of its sweeps, times its cameras.
#pragma once

#include "host/job/output_spec.h"
#include "host/job/scene_spec.h"
#include "host/job/sweep.h"

namespace shadekiln {

/// One combination of the sweeps' values.
struct Variant {
  uint64_t index;
  std::vector<size_t> steps;  ///< Its position along each axis.
  uint64_t hash;              ///< Of its swept values.
  SceneSpec scene;
  /// The job's, mixed with the swept meshes and no other swept value: a sweep over models or lights
  /// then
  /// has the same noise in every picture, and gives paired images.
  uint64_t seed;
  std::vector<OutputSpec> outputs;

  [[nodiscard]] bool wants(Output output) const {
    return std::ranges::count(outputs, output, &OutputSpec::output) > 0;
  }
};

class Job {
 public:
  /// Checks the tree, and every value of every sweep. Files are named relative to `base`. `source`
  /// tells apart jobs whose trees are alike: the name of a folder of assets.
  Job(Node document, const std::filesystem::path& base, std::string source = "");

  [[nodiscard]] uint64_t variant_count() const { return variant_count_; }
  [[nodiscard]] uint64_t view_count() const { return view_count_; }
  [[nodiscard]] uint64_t frame_count() const { return variant_count_ * view_count_; }
  [[nodiscard]] const std::vector<OutputSpec>& outputs() const { return outputs_; }

  /// Not for several threads at once.
  [[nodiscard]] Variant variant(uint64_t index) const;
  /// What the keys of a variant's frames start with: letters, digits, '_' and '-'.
  [[nodiscard]] std::string key_prefix(const Variant& variant) const;
  /// Its swept values, by their paths.
  [[nodiscard]] Json parameters(const Variant& variant) const;

  /// The job with its overrides and defaults, and its sweeps as they were written.
  [[nodiscard]] const Json& resolved() const { return resolved_; }
  /// Checksums of the files that all variants share, and the order of the sweeps. With `resolved`,
  /// it identifies the job.
  [[nodiscard]] Json inputs() const;

 private:
  [[nodiscard]] SceneSpec read(const std::vector<size_t>& steps) const;
  void check_sweeps();

  std::unique_ptr<Node> root_;  // The axes point into it.
  Json resolved_;
  std::string source_;
  std::vector<Axis> axes_;
  mutable InputFiles files_;
  std::map<std::string, std::filesystem::path> shared_files_;
  std::vector<OutputSpec> outputs_;
  uint64_t seed_ = 0;
  uint64_t variant_count_ = 1;
  uint64_t view_count_ = 0;
};

std::string frame_key(const std::string& prefix, uint64_t view);

}  // namespace shadekiln
