#include "host/base/fingerprint.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <array>
#include <mutex>
#include <optional>

#include "host/base/descriptor.h"
#include "host/base/files.h"

namespace shadekiln {
namespace {

/// As hash_bytes, without holding the file. Nothing if it cannot be read.
std::optional<uint64_t> hash_file(const std::filesystem::path& file) {
  const Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> state(XXH3_createState(),
                                                                              XXH3_freeState);
  XXH3_64bits_reset(state.get());
  std::array<char, 1U << 16U> block;
  ssize_t count = 0;
  while ((count = TEMP_FAILURE_RETRY(read(input.get(), block.data(), block.size()))) > 0)
    XXH3_64bits_update(state.get(), block.data(), count);
  return count == 0 ? std::optional(XXH3_64bits_digest(state.get())) : std::nullopt;
}

/// Many assets can name one library of large textures, which is then read once.
class RecentFiles {
 public:
  std::optional<FileState> find(const std::string& file, const FileState& stamp) {
    const std::scoped_lock lock(mutex_);
    const auto found = states_.find(file);
    if (found == states_.end() || !found->second.same_stamp(stamp)) return std::nullopt;
    return found->second;
  }

  void add(const std::string& file, const FileState& state) {
    constexpr int64_t kLeastBytes = 1 << 16;
    constexpr size_t kMostFiles = 4096;
    if (state.size < kLeastBytes) return;
    const std::scoped_lock lock(mutex_);
    if (states_.size() == kMostFiles) states_.clear();
    states_[file] = state;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, FileState> states_;
};

}  // namespace

FileState FileState::stamp(const std::filesystem::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return {status.st_size, status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

FileState FileState::read(const std::filesystem::path& file) {
  static RecentFiles recent;
  // The stamp comes first, so that a change while it is read shows later.
  FileState state = stamp(file);
  if (!state.exists()) return state;
  if (const std::optional<FileState> known = recent.find(file, state)) return *known;
  const std::optional<uint64_t> checksum = hash_file(file);
  if (!checksum) return {};
  state.checksum = *checksum;
  recent.add(file, state);
  return state;
}

std::string Fingerprint::text() const {
  if (named.empty()) return fmt::format("{:016x}", file.checksum);
  uint64_t others = 0;
  for (const NamedFile& other : named) others = hash_number(other.state.checksum, others);
  return fmt::format("{:016x}{:016x}", file.checksum, others);
}

}  // namespace shadekiln
