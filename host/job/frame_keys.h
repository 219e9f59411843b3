// The keys of a job's frames. They follow from its sweeps' values alone, so a dataset can keep them
// in little room, and know which frames it should have without the job's files.
#pragma once

#include <functional>

#include "host/job/sweep.h"

namespace shadekiln {

struct FrameKeys {
  /// For each step of an axis
  struct Steps {
    std::vector<uint64_t> hashes;
    std::vector<std::string> words;  ///< Empty for a value with no short form

    bool operator==(const Steps&) const = default;
  };

  std::vector<Steps> axes{};
  std::optional<size_t> asset_axis{};  ///< The first that sweeps meshes
  std::string stem{};                  ///< Of the first variant's mesh, if it goes into keys
  uint64_t repeats = 1;
  uint64_t views = 0;

  [[nodiscard]] bool has_same_frames(const FrameKeys& other) const {
    return axes == other.axes && repeats == other.repeats && views == other.views;
  }

  /// Without `stem`, `repeats` and `views`.
  static FrameKeys of(const std::vector<Axis>& axes);
  /// Throws Json::exception.
  static FrameKeys from_json(const Json& json);
  [[nodiscard]] Json as_json() const;

  [[nodiscard]] uint64_t variants_per_repeat() const;
  [[nodiscard]] uint64_t variant_count() const { return variants_per_repeat() * repeats; }
  [[nodiscard]] uint64_t frame_count() const { return variant_count() * views; }

  /// A variant's position along each axis.
  [[nodiscard]] std::vector<size_t> steps_of(uint64_t variant) const;
  /// It identifies a variant, whatever is added to the job.
  [[nodiscard]] uint64_t hash_of(const std::vector<size_t>& steps, uint64_t repeat) const;
  [[nodiscard]] uint64_t hash_of(uint64_t variant) const {
    return hash_of(steps_of(variant), variant / variants_per_repeat());
  }
  /// That hash, from a frame's key.
  static uint64_t hash_in(std::string_view key, uint64_t repeat, bool has_sweeps);

  /// The readable part of a key: `first_word`, and the words of the axes that `is_named` picks.
  [[nodiscard]] std::string name_of(std::string first_word, const std::vector<size_t>& steps,
                                    const std::function<bool(size_t)>& is_named = {}) const;
  /// What the keys of a variant's frames start with. A job's only variant has no hash there;
  /// `repeats_then` is its number of repeats when this one was added.
  [[nodiscard]] std::string prefix(const std::string& name, uint64_t hash,
                                   uint64_t repeats_then) const;
};

std::string frame_key(const std::string& prefix, uint64_t view);

}  // namespace shadekiln
