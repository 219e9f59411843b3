#include "host/dataset/fingerprint_store.h"

#include "host/base/files.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

Json state_as_json(const FileState& state) {
  return state.exists() ? Json{state.size, state.modified, fmt::format("{:016x}", state.checksum)}
                        : Json();
}

FileState state_from_json(const Json& json) {
  if (json.is_null()) return {};
  return {json.at(0), json.at(1),
          std::strtoull(json.at(2).get_ref<const std::string&>().c_str(), nullptr, 16)};
}

std::string name_in(const Json& json) {
  return unescape_file_name(json.get_ref<const std::string&>());
}

std::string record_line(const std::string& name, const InputRecord& record) {
  Json line{{"name", escape_file_name(name)}, {"file", state_as_json(record.fingerprint.file)}};
  if (record.root) line["root"] = escape_file_name(*record.root);
  for (const NamedFile& named : record.fingerprint.named)
    line["names"].push_back(
        {escape_file_name(named.folder), escape_file_name(named.name), state_as_json(named.state)});
  return to_text(line) + "\n";
}

/// The joined file comes first.
std::vector<fs::path> store_files(const fs::path& folder) {
  std::vector<fs::path> files{ShardFiles{folder, ""}.fingerprints()};
  for (const ShardFiles& shard : ShardFiles::all_in(folder)) {
    if (!shard.suffix.empty() && exists(shard.fingerprints()))
      files.push_back(shard.fingerprints());
  }
  return files;
}

void write_joined(const std::vector<fs::path>& files, std::vector<std::string> lines) {
  std::ranges::sort(lines);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());
  std::string text;
  for (const std::string& line : lines) text += line;
  if (!text.empty()) replace_file(files.front(), text);
  for (size_t i = text.empty() ? 0 : 1; i < files.size(); ++i) fs::remove(files[i]);
}

uint64_t hash_of_input(const std::string& name, const std::string& fingerprint) {
  return hash_bytes(name, hash_bytes(fingerprint));
}

}  // namespace

InputRecord InputRecord::of(const Job& job, const std::string& name, const Fingerprint& fingerprint,
                            bool allows_outside_files) {
  const auto asset = job.catalog().assets().find(name);
  if (fingerprint.named.empty() || allows_outside_files || asset == job.catalog().assets().end())
    return {fingerprint};
  return {fingerprint, named_folder(name, asset->second.pattern)};
}

FingerprintStore::FingerprintStore(fs::path folder) : folder_(std::move(folder)) {
  const auto add = [&](const Json& line, uint64_t /*offset*/) {
    InputRecord record{{state_from_json(line.at("file"))}};
    if (line.contains("root")) record.root = name_in(line["root"]);
    for (const Json& named : line.value("names", Json::array()))
      record.fingerprint.named.push_back(
          {name_in(named.at(0)), name_in(named.at(1)), state_from_json(named.at(2))});
    InputVersion input{name_in(line.at("name")), record.fingerprint.text()};
    records_.insert_or_assign(records_.end(), std::move(input), std::move(record));
  };
  for (const fs::path& file : store_files(folder_)) {
    if (read_json_lines(file, add) > 0) damaged_file_ = file;
  }
  needs_saving_ = !damaged_file_.empty();
}

const InputRecord* FingerprintStore::find(const InputVersion& input) const {
  const auto found = records_.find(input);
  return found == records_.end() ? nullptr : &found->second;
}

std::vector<std::string> FingerprintStore::versions_of(const std::string& name) const {
  std::vector<std::string> texts;
  for (auto found = records_.lower_bound({name, ""});
       found != records_.end() && found->first.first == name; ++found)
    texts.push_back(found->first.second);
  return texts;
}

void FingerprintStore::set(const std::string& name, InputRecord record) {
  const InputVersion input{name, record.fingerprint.text()};
  if (records_.insert_or_assign(input, std::move(record)).second) news_.insert(input);
  needs_saving_ = true;
}

void FingerprintStore::keep_only(const std::set<InputVersion>& inputs) {
  std::erase_if(records_, [&](const auto& record) { return !inputs.contains(record.first); });
  needs_saving_ = true;
}

void FingerprintStore::save() {
  if (!std::exchange(needs_saving_, false)) return;
  std::vector<std::string> lines;
  for (const auto& [input, record] : records_) lines.push_back(record_line(input.first, record));
  write_joined(store_files(folder_), std::move(lines));
  news_.clear();
}

void FingerprintStore::save_news(const ShardFiles& shard) {
  cut_torn_line(shard.fingerprints());
  std::string lines;
  for (const InputVersion& input : std::exchange(news_, {}))
    lines += record_line(input.first, records_.at(input));
  if (!lines.empty()) write_file(shard.fingerprints(), lines, OutputFile::Mode::kAppend);
}

void FingerprintStore::gather(const fs::path& folder) {
  const std::vector<fs::path> files = store_files(folder);
  std::vector<std::string> lines;
  for (const fs::path& file : files) {
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line) && !stream.eof();)
      lines.push_back(line + "\n");
  }
  write_joined(files, std::move(lines));
}

FingerprintLog::FingerprintLog(const FingerprintStore& store, const Job& job,
                               bool allows_outside_files)
    : job_(job), allows_outside_files_(allows_outside_files) {
  for (const auto& [input, record] : store.records_)
    known_.insert(hash_of_input(input.first, input.second));
}

std::string FingerprintLog::lines_for(const Fingerprints& inputs) {
  std::string lines;
  for (const auto& [name, fingerprint] : inputs) {
    if (known_.insert(hash_of_input(name, fingerprint->text())).second)
      lines += record_line(name, InputRecord::of(job_, name, *fingerprint, allows_outside_files_));
  }
  return lines;
}

}  // namespace shadekiln
