#include "host/dataset/moves.h"

#include <tbb/parallel_for.h>

#include "host/job/file_pattern.h"

namespace shadekiln {
namespace {

/// The names and the patterns of one sweep or choice.
using Alternatives = std::set<std::string>;
/// As NamedFile has them.
using FolderAndName = std::pair<std::string, std::string>;

void add_alternatives(const Json& json, bool varies, Alternatives& own,
                      std::set<Alternatives>& all) {
  if (json.is_string() && varies) own.insert(json.get<std::string>());
  if (!json.is_structured()) return;
  for (const auto& part : json.items()) {
    if (!varies && (part.key() == "each" || part.key() == "choice")) {
      Alternatives found;
      add_alternatives(part.value(), true, found, all);
      all.insert(std::move(found));
    } else {
      add_alternatives(part.value(), varies, own, all);
    }
  }
}

/// Files with the same bytes. They are sorted by the files that they name as these are asked for,
/// so that each of those is read once, however many assets share a mesh.
class Lookalikes {
 public:
  void add(const std::string& name) { names_.push_back(name); }

  /// One whose `named` files are as they were. It may have been moved without some of them.
  const std::string* find(const InputAudit& audit, const InputRecord& record,
                          std::span<const NamedFile> named) {
    if (names_.empty() || named.empty()) return names_.empty() ? nullptr : &names_.front();
    const NamedFile& first = named.front();
    const auto [kinds, is_new] = by_named_file_.try_emplace({first.folder, first.name});
    for (size_t i = 0; is_new && i < names_.size(); ++i) {
      const FileState state =
          audit.asset_at(names_[i], record).current_state({first.folder, first.name, {}});
      kinds->second[state.checksum].add(names_[i]);
    }
    for (const uint64_t checksum : {first.state.checksum, FileState{}.checksum}) {
      if (const std::string* name = kinds->second[checksum].find(audit, record, named.subspan(1)))
        return name;
    }
    return nullptr;
  }

 private:
  std::vector<std::string> names_;
  std::map<FolderAndName, std::map<uint64_t, Lookalikes>> by_named_file_;
};

class MoveFinder {
 public:
  MoveFinder(const InputAudit& audit, std::vector<InputVersion> gone)
      : audit_(audit), gone_(std::move(gone)) {
    for (const InputVersion& input : gone_) {
      const InputRecord* record = audit.store().find(input);
      knows_every_size_ = knows_every_size_ && record != nullptr;
      if (record == nullptr) continue;
      sizes_.insert(record->fingerprint.file.size);
      for (const NamedFile& named : record->fingerprint.named) ++mentions_[key_of(input, named)];
    }
  }

  /// `arrivals` are the files that no frame shows as they are.
  void add_moves(const std::vector<std::string>& arrivals,
                 std::map<InputVersion, std::string>& moves) const {
    std::vector<std::string> checksums(arrivals.size());
    tbb::parallel_for(size_t{0}, arrivals.size(), [&](size_t i) {
      const std::filesystem::path file = audit_.files().base() / arrivals[i];
      if (!knows_every_size_ || sizes_.contains(FileState::stamp(file).size))
        checksums[i] = Fingerprint{FileState::read(file)}.text();
    });
    std::map<std::pair<std::string, std::string>, Lookalikes> alike;
    for (size_t i = 0; i < arrivals.size(); ++i) {
      if (checksums[i].empty()) continue;
      for (const std::string& file_name : tried_names(arrivals[i]))
        alike[{checksums[i], file_name}].add(arrivals[i]);
    }

    for (const InputVersion& input : gone_) {
      const InputRecord record = record_to_seek(input);
      for (const std::string& file_name : tried_names(input.first)) {
        if (const std::string* name = alike[{own_checksum_in(input), file_name}].find(
                audit_, record, record.fingerprint.named)) {
          moves.emplace(input, *name);
          break;
        }
      }
    }
  }

 private:
  /// Many files can be alike, so one of the same name is tried before any other.
  static std::array<std::string, 2> tried_names(const std::string& name) {
    return {std::filesystem::path(name).filename(), ""};
  }

  static std::string own_checksum_in(const InputVersion& input) {
    constexpr size_t kChecksumDigits = 16;
    return input.second.substr(0, kChecksumDigits);
  }

  static std::pair<std::string, FolderAndName> key_of(const InputVersion& input,
                                                      const NamedFile& named) {
    return {own_checksum_in(input), {named.folder, named.name}};
  }

  /// With only the named files that were there, and first those that its lookalikes name too.
  [[nodiscard]] InputRecord record_to_seek(const InputVersion& input) const {
    const InputRecord* found = audit_.store().find(input);
    InputRecord record = found != nullptr ? *found : InputRecord{};
    std::vector<NamedFile>& named = record.fingerprint.named;
    std::erase_if(named, [](const NamedFile& file) { return !file.state.exists(); });
    std::ranges::stable_sort(named, std::greater(), [&](const NamedFile& file) {
      return mentions_.at(key_of(input, file));
    });
    return record;
  }

  const InputAudit& audit_;
  std::vector<InputVersion> gone_;
  std::set<int64_t> sizes_;
  bool knows_every_size_ = true;
  std::map<std::pair<std::string, FolderAndName>, size_t> mentions_;
};

}  // namespace

std::map<InputVersion, std::string> find_moves(const InputAudit& audit,
                                               const std::set<InputVersion>& gone,
                                               const std::set<std::string>& settled) {
  if (gone.empty()) return {};
  std::set<Alternatives> all;
  Alternatives none;
  add_alternatives(audit.written(), false, none, all);
  const auto& matches = audit.files().matches();
  std::map<InputVersion, std::string> moves;
  for (const Alternatives& alternatives : all) {
    std::vector<std::string> arrivals;
    std::vector<std::string> patterns;
    for (const std::string& text : alternatives) {
      for (auto found = matches.lower_bound({text, false});
           found != matches.end() && found->first.text == text; ++found) {
        patterns.push_back(text);
        std::ranges::copy_if(found->second, std::back_inserter(arrivals),
                             [&](const std::string& name) { return !settled.contains(name); });
      }
    }
    if (arrivals.empty()) continue;
    std::vector<InputVersion> own;
    std::ranges::copy_if(gone, std::back_inserter(own), [&](const InputVersion& input) {
      const auto fits = [&](const std::string& text) { return could_match(text, input.first); };
      return input.second != kUnknownFingerprint &&
             (alternatives.contains(input.first) || std::ranges::any_of(patterns, fits));
    });
    if (!own.empty()) MoveFinder(audit, std::move(own)).add_moves(arrivals, moves);
  }
  return moves;
}

}  // namespace shadekiln
