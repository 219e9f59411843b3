// Changes to several of a dataset's files that all happen or none does, whenever the program is
// stopped or the power fails. The dataset must be locked.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace shadekiln {

/// An update renders into this folder of a dataset, and leaves the rest alone until it is whole.
inline constexpr const char* kUpdateFolder = ".update";

/// Paths are from the dataset's folder.
class Transaction {
 public:
  explicit Transaction(std::filesystem::path folder);

  /// Where to write what is to become `target`.
  std::filesystem::path stage(const std::string& target);
  void move(std::string source, std::string target);
  /// A file, unless something is moved to it; the folders that this empties go too.
  void remove(std::string file) { removals_.push_back(std::move(file)); }
  /// Removes kUpdateFolder, after the moves.
  void end_update() { ends_update_ = true; }

  void commit();

  /// Whether one was committed, and not carried out to its end.
  static bool is_pending(const std::filesystem::path& folder);
  /// Finishes that one, and discards what any other had staged.
  static void recover(const std::filesystem::path& folder);

 private:
  std::filesystem::path folder_;
  std::vector<std::pair<std::string, std::string>> moves_;
  std::vector<std::string> removals_;
  bool ends_update_ = false;
};

}  // namespace shadekiln
