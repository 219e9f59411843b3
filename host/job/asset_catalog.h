// Every mesh file and every class that a job's objects can have.
#pragma once

#include <set>
#include <unordered_map>

#include "host/job/value.h"

namespace shadekiln {

class AssetCatalog {
 public:
  struct Asset {
    std::string pattern;  ///< The one that found it, if any
    /// The names for its class, from the shortest: its path from the folder that the user named,
    /// without and then with its extension, and last as the job spells it. Empty where the job
    /// always gives it a `category`.
    std::vector<std::string> names{};
    size_t first_unique = 0;  ///< The first of those that is no other file's or shape's

    [[nodiscard]] const std::string& category() const { return names[first_unique]; }
  };

  AssetCatalog() = default;
  /// The job's sweeps and draws must have been found. Its files are named from `base`.
  AssetCatalog(const Node& job, const std::filesystem::path& base);

  /// By their names in the job.
  [[nodiscard]] const std::unordered_map<std::string, Asset>& assets() const { return assets_; }
  /// The job's `categories`.
  [[nodiscard]] const std::vector<std::string>& listed() const { return listed_; }
  /// The classes of shapes, and those that objects are given.
  [[nodiscard]] const std::set<std::string>& given() const { return given_; }

 private:
  void add_object(const Node& object, const std::filesystem::path& base);
  void choose_categories();

  std::unordered_map<std::string, Asset> assets_;
  std::vector<std::string> listed_;
  std::set<std::string> given_;
  std::set<std::string> shapes_;
  std::set<std::pair<const void*, bool>> choices_seen_;
};

}  // namespace shadekiln
