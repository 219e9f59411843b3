#include "host/dataset/transaction.h"

#include <fcntl.h>

#include <unordered_set>

#include "host/base/descriptor.h"
#include "host/base/files.h"
#include "host/dataset/manifest.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

constexpr const char* kScratch = ".transaction";
constexpr const char* kJournal = ".transaction/journal.jsonl";

/// One call serves any number of files.
void sync_file_system(const fs::path& folder) {
  const Descriptor opened(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  check_system(syncfs(opened.get()), "cannot write the dataset to its disk");
}

/// Any step may have been done already.
void carry_out(const fs::path& folder, const Json& step) {
  if (step.contains("remove")) {
    fs::path file = step["remove"].get<std::string>();
    fs::remove(inside(folder, file));
    for (file = file.parent_path(); !file.empty() && rmdir((folder / file).c_str()) == 0;)
      file = file.parent_path();
  } else if (step.contains("move")) {
    const fs::path source = inside(folder, step["move"]);
    const fs::path target = inside(folder, step.at("to"));
    if (!fs::exists(source)) return;
    fs::create_directories(target.parent_path());
    fs::rename(source, target);
  } else if (step.at("ends_update").get<bool>()) {
    fs::remove_all(folder / kUpdateFolder);
  }
}

}  // namespace

Transaction::Transaction(fs::path folder) : folder_(std::move(folder)) {
  recover(folder_);
  fs::create_directory(folder_ / kScratch);
}

fs::path Transaction::stage(const std::string& target) {
  move(fmt::format("{}/{}", kScratch, moves_.size()), target);
  return folder_ / moves_.back().first;
}

void Transaction::move(std::string source, std::string target) {
  moves_.emplace_back(std::move(source), std::move(target));
}

void Transaction::commit() {
  std::unordered_set<std::string_view> settled;
  for (const auto& [source, target] : moves_) {
    inside(folder_, target);
    settled.insert(target);
  }
  std::string journal;
  for (const std::string& file : removals_) {
    inside(folder_, file);
    if (settled.insert(file).second) journal += to_text({{"remove", file}}) + "\n";
  }
  for (const auto& [source, target] : moves_)
    journal += to_text({{"move", source}, {"to", target}}) + "\n";
  journal += to_text({{"ends_update", ends_update_}}) + "\n";
  sync_file_system(folder_);
  replace_file(folder_ / kJournal, journal, Sync::kYes);
  sync_file_system(folder_);
  recover(folder_);
}

bool Transaction::is_pending(const fs::path& folder) { return fs::exists(folder / kJournal); }

void Transaction::recover(const fs::path& folder) {
  if (is_pending(folder)) {
    const auto visit = [&](const Json& step, uint64_t /*offset*/) { carry_out(folder, step); };
    if (read_json_lines(folder / kJournal, visit) > 0)
      throw InputError("{} is damaged", (folder / kJournal).string());
    sync_file_system(folder);
  }
  fs::remove_all(folder / kScratch);
}

}  // namespace shadekiln
