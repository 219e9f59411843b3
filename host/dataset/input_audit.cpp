#include "host/dataset/input_audit.h"

#include <tbb/parallel_for.h>

#include <deque>

#include "host/assets/worker/asset_loader.h"

namespace shadekiln {
namespace {

using FindingKind = Finding::Kind;

void add_strings(const Json& json, std::unordered_set<std::string>& strings) {
  if (json.is_string()) strings.insert(json.get<std::string>());
  if (!json.is_structured()) return;
  for (const Json& part : json) add_strings(part, strings);
}

/// The first part of a fingerprint's text.
std::string own_checksum(const FileState& state) { return Fingerprint{state}.text(); }

/// One that cannot be used has a fingerprint too.
Fingerprint await_fingerprint(const AssetLoader::Ticket& ticket, const std::filesystem::path& file,
                              const std::atomic<bool>* stop) {
  try {
    return ticket.get(stop).fingerprint;
  } catch (const RefusedAsset& refusal) {
    return *refusal.fingerprint();
  } catch (const InputError&) {
    return {FileState::read(file)};
  }
}

}  // namespace

InputAudit::InputAudit(const std::filesystem::path& folder, const InputFiles& files,
                       const Json& written, const Job* job, AssetLimits limits,
                       const std::atomic<bool>* stop)
    : files_(files), written_(written), job_(job), limits_(limits), stop_(stop), store_(folder) {
  add_strings(written, written_names_);
}

std::string InputAudit::path_of(const std::string& name) const {
  return (files_.base() / name).lexically_normal();
}

bool InputAudit::is_present(const std::string& name, const FileState& stamp) const {
  const auto matches_it = [&](const auto& pattern) {
    return std::ranges::binary_search(pattern.second, name);
  };
  // A name that is not UTF-8 is not in the job as it was written down.
  return stamp.exists() && (written_names_.contains(name) || escape_file_name(name) != name ||
                            std::ranges::any_of(files_.matches(), matches_it));
}

AssetFile InputAudit::asset_at(const std::string& name, const InputRecord& record) const {
  return {files_.base() / name, record.root ? files_.base() / *record.root / "." : ""};
}

AssetFile InputAudit::job_asset(const std::string& name) const {
  const std::string& pattern = job_->catalog().assets().at(name).pattern;
  return {files_.base() / name,
          limits_.allow_outside_files ? "" : files_.base() / named_folder(name, pattern) / "."};
}

bool InputAudit::leads_outside(const std::string& name) const {
  const std::filesystem::path file = files_.base() / name;
  if (job_ == nullptr) return is_symlink(file);
  return job_->catalog().assets().contains(name) && !job_asset(name).allows(file);
}

Finding InputAudit::compare(const InputVersion& input,
                            std::optional<InputRecord>& refreshed) const {
  const auto& [name, text] = input;
  const InputRecord* record = store_.find(input);
  FileState now = FileState::stamp(files_.base() / name);
  if (!is_present(name, now)) return {FindingKind::kGone};
  // It was refused unread, and still would be.
  if (text == own_checksum({}) && leads_outside(name)) return {};
  const bool has_same_stamp = record != nullptr && now.same_stamp(record->fingerprint.file);
  now = has_same_stamp ? record->fingerprint.file : FileState::read(files_.base() / name);
  if (!now.exists()) return {FindingKind::kGone};
  if (text == kUnknownFingerprint)
    return {FindingKind::kChanged, path_of(name) + " is back, and may have changed"};
  if (!text.starts_with(own_checksum(now)))
    return {FindingKind::kChanged, path_of(name) + " has changed"};
  if (record == nullptr && text != own_checksum(now)) return {.lacks_record = true};

  InputRecord current = record != nullptr ? *record : InputRecord{};
  current.fingerprint.file = now;
  bool is_stamped_alike = has_same_stamp;
  for (NamedFile& named : current.fingerprint.named) {
    const AssetFile asset = asset_at(name, current);
    const FileState state = asset.current_state(named);
    if (state.checksum != named.state.checksum) {
      return {FindingKind::kChanged,
              fmt::format("{}, which {} names, {}", asset.locate(named).lexically_normal().string(),
                          path_of(name),
                          !state.exists()         ? "is gone"
                          : !named.state.exists() ? "has appeared"
                                                  : "has changed")};
    }
    is_stamped_alike = is_stamped_alike && state.same_stamp(named.state);
    named.state = state;
  }
  if (!is_stamped_alike) refreshed = std::move(current);
  return {};
}

void InputAudit::examine(const std::set<InputVersion>& inputs) {
  std::vector<std::pair<const InputVersion, Finding>*> fresh;
  for (const InputVersion& input : inputs) {
    if (const auto [found, added] = findings_.try_emplace(input); added) fresh.push_back(&*found);
  }
  std::vector<std::optional<InputRecord>> refreshed(fresh.size());
  tbb::parallel_for(size_t{0}, fresh.size(), [&](size_t i) {
    if (stop_ != nullptr && *stop_) throw Stopped();
    fresh[i]->second = compare(fresh[i]->first, refreshed[i]);
  });

  std::set<std::string> unrecorded;
  for (size_t i = 0; i < fresh.size(); ++i) {
    const std::string& name = fresh[i]->first.first;
    if (std::optional<InputRecord>& record = refreshed[i]) store_.set(name, std::move(*record));
    if (fresh[i]->second.lacks_record) unrecorded.insert(name);
  }
  if (job_ == nullptr) return;
  const std::map<std::string, std::string> now = take_fingerprints(unrecorded);
  for (auto* examined : fresh) {
    const auto& [name, text] = examined->first;
    if (!std::exchange(examined->second.lacks_record, false) || now.at(name) == text) continue;
    examined->second = {FindingKind::kChanged,
                        fmt::format("a file that {} names has changed", path_of(name))};
  }
}

void InputAudit::add(const std::string& name, const Fingerprint& fingerprint) {
  taken_[name] = fingerprint.text();
  if (store_.find({name, fingerprint.text()}) == nullptr)
    store_.set(name, InputRecord::of(*job_, name, fingerprint, limits_.allow_outside_files));
}

std::map<std::string, std::string> InputAudit::take_fingerprints(
    const std::set<std::string>& names) {
  AssetLoader loader(limits_);
  std::deque<std::pair<std::string, std::shared_ptr<const AssetLoader::Ticket>>> loading;
  const auto take_first = [&] {
    const auto& [name, ticket] = loading.front();
    add(name, await_fingerprint(*ticket, files_.base() / name, stop_));
    loading.pop_front();
  };
  for (const std::string& name : names) {
    const std::filesystem::path file = files_.base() / name;
    if (taken_.contains(name)) continue;
    if (!is_present(name, FileState::stamp(file))) {
      taken_[name] = kUnknownFingerprint;
    } else if (!job_->catalog().assets().contains(name)) {
      add(name, {FileState::read(file)});
    } else {
      while (!loading.empty() && !loader.wants_more()) take_first();
      loading.emplace_back(
          name, loader.request({.file = job_asset(name), .wants_only_fingerprint = true}));
    }
  }
  while (!loading.empty()) take_first();
  std::map<std::string, std::string> texts;
  for (const std::string& name : names) texts[name] = taken_.at(name);
  return texts;
}

std::map<std::string, std::string> InputAudit::adopt_fingerprints(std::set<std::string> names) {
  std::map<std::string, std::vector<std::string>> earlier;
  for (const std::string& name : names) earlier[name] = store_.versions_of(name);
  std::erase_if(names, [&](const std::string& name) { return earlier[name].size() == 1; });
  std::map<std::string, std::string> texts = take_fingerprints(names);
  // Of several, the one that the file has now was taken for an update.
  for (const auto& [name, versions] : earlier) {
    const auto other = std::ranges::find_if(
        versions, [&now = texts[name]](const std::string& text) { return text != now; });
    if (other != versions.end()) texts[name] = *other;
  }
  return texts;
}

}  // namespace shadekiln
