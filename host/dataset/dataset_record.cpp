#include "host/dataset/dataset_record.h"

#include <fstream>

#include "host/base/files.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

/// Null if the file is absent or damaged.
Json find_description(const fs::path& folder) {
  const fs::path file = folder / kDescriptionName;
  Json found = fs::exists(file) ? parse_json_or_null(read_file(file)) : Json();
  if (found.is_null()) return found;
  if (!found.contains("format") || found["format"] != "shadekiln")
    throw InputError("{} is in the way, and is not a Shadekiln dataset's", file.string());
  const Json version = found.value("format_version", Json());
  if (!version.is_number_integer() || version < 1 || version > kDatasetFormatVersion)
    throw InputError("{} has format version {}, and this build reads versions 1 to {}",
                     file.string(), to_text(version), kDatasetFormatVersion);
  for (const char* key : {"layout", "job", "inputs"}) {
    if (!found.contains(key)) return nullptr;
  }
  return found;
}

Json plan_as_json(const Plan& plan) {
  Json patterns = Json::array();
  for (const auto& [pattern, checksum] : plan.patterns)
    patterns.push_back({escape_file_name(pattern.text), pattern.is_for_meshes, checksum});
  Json json{{"base", escape_file_name(plan.base)}, {"patterns", patterns}};
  if (plan.deal) json["shards"] = plan.deal->shards;
  if (plan.deal && !plan.deal->keys.has_same_frames(plan.keys))
    json["dealt"] = plan.deal->keys.as_json();
  json["keys"] = plan.keys.as_json();
  return json;
}

Plan plan_from_json(const Json& json) {
  Plan plan{FrameKeys::from_json(json.at("keys")),
            unescape_file_name(json.at("base").get<std::string>())};
  for (const Json& pattern : json.at("patterns"))
    plan.patterns[{unescape_file_name(pattern.at(0).get<std::string>()), pattern.at(1)}] =
        pattern.at(2);
  if (json.contains("shards"))
    plan.deal = {json["shards"],
                 json.contains("dealt") ? FrameKeys::from_json(json["dealt"]) : plan.keys};
  return plan;
}

/// The record's last line.
std::string seal_of(const std::string& lines) { return to_text({{"xxh3", checksum_of(lines)}}); }

}  // namespace

Terms Terms::of(const Json& description) {
  Terms terms{description.value("look", 1)};
  const Json& inputs = description.at("inputs");
  const Json files = inputs.value("files", Json::object());
  for (const auto& file : files.items()) terms.files[unescape_file_name(file.key())] = file.value();
  const Json choices = inputs.value("choices", Json::object());
  for (const auto& choice : choices.items()) choice.value().get_to(terms.choices[choice.key()]);
  return terms;
}

void Terms::store_in(Json& description) const {
  description["look"] = look;
  Json& listed_files = description["inputs"]["files"] = Json::object();
  for (const auto& [name, text] : files) append_member(listed_files, escape_file_name(name), text);
  Json& listed_choices = description["inputs"]["choices"] = Json::object();
  for (const auto& [path, checksums] : choices) append_member(listed_choices, path, checksums);
}

std::map<FilePattern, std::string> Plan::patterns_of(const InputFiles& files) {
  std::map<FilePattern, std::string> patterns;
  for (const auto& [pattern, names] : files.matches()) {
    uint64_t hash = 0;
    for (const std::string& name : names) hash = hash_bytes(name, hash);
    patterns[pattern] = fmt::format("{:016x}", hash);
  }
  return patterns;
}

std::optional<DatasetRecord> DatasetRecord::find(const fs::path& folder) {
  DatasetRecord record{find_description(folder)};
  std::ifstream stream(folder / kRecordName);
  std::array<std::string, 3> lines;
  for (std::string& line : lines) std::getline(stream, line);
  if (stream.good() && lines[2] == seal_of(lines[0] + lines[1])) {
    record.plan = plan_from_json(parse_json(lines[1]));
    record.description_is_lost = record.description.is_null();
    if (record.description_is_lost) record.description = parse_json(lines[0]);
  }
  return record.description.is_null() ? std::nullopt : std::optional(std::move(record));
}

DatasetRecord DatasetRecord::read(const fs::path& folder) {
  if (std::optional<DatasetRecord> record = find(folder)) return std::move(*record);
  const fs::path file = folder / kDescriptionName;
  if (!fs::exists(file))
    throw InputError("{} is not a dataset: it has no {}", folder.string(), kDescriptionName);
  throw InputError(
      "{} is damaged, and there is no second record of its job in {}; restore either from a copy, "
      "or render into another folder",
      file.string(), kRecordName);
}

std::vector<std::pair<std::string, std::string>> DatasetRecord::files() const {
  std::vector<std::pair<std::string, std::string>> files;
  if (plan) {
    const std::string first = to_text(description);
    const std::string second = to_text(plan_as_json(*plan));
    files.emplace_back(kRecordName,
                       fmt::format("{}\n{}\n{}\n", first, second, seal_of(first + second)));
  }
  files.emplace_back(kDescriptionName, to_text(description, 2) + "\n");
  return files;
}

void DatasetRecord::write(const fs::path& folder) const {
  for (const auto& [name, bytes] : files()) replace_file(folder / name, bytes, Sync::kYes);
}

uint64_t DatasetRecord::repeats_then(uint64_t repeat) const {
  if (description.contains("earlier_variants")) {
    for (const Json& count : description["earlier_variants"]) {
      if (repeat < count.get<uint64_t>()) return count;
    }
  }
  return plan ? plan->keys.repeats : 1;
}

uint64_t variants_in(const Json& description) {
  // It may have been written as 1e3, or in quotes.
  const Node count =
      document_from_json(description.at("job").value("variants", Json(1)), kDescriptionName);
  return Value(count).integer(1, INT64_MAX);
}

Json read_description(const fs::path& folder) {
  Json description = find_description(folder);
  return description.is_null() ? DatasetRecord::read(folder).description : description;
}

}  // namespace shadekiln
