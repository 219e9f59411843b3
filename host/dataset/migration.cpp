#include "host/dataset/migration.h"

#include "host/base/files.h"
#include "host/base/text.h"
#include "host/dataset/categories.h"
#include "host/dataset/frame_files.h"
#include "host/dataset/layout.h"
#include "host/dataset/revision.h"

namespace shadekiln {
namespace {

/// Version 1 kept the checksums of the files that meshes name by their bare names, and none of a
/// file that was missing. Only a material library could be.
bool has_same_companions(const Json& inputs, const Fingerprints& shared) {
  std::set<std::string> then;
  for (const Json& checksums : inputs.value("companions", Json::object()))
    for (const Json& checksum : checksums) then.insert(checksum.get<std::string>());
  std::set<std::string> now;
  for (const auto& [name, fingerprint] : shared) {
    for (const NamedFile& named : fingerprint->named) {
      const std::string& checksum = *now.insert(Fingerprint{named.state}.text()).first;
      if (named.state.exists() && lowercase(named.name).ends_with(".mtl") &&
          !then.contains(checksum))
        return false;
    }
  }
  return std::ranges::includes(now, then);
}

/// The ids that its users have seen are on the first line of an index, and files went by their
/// bare names.
Categories earlier_categories(const Json& description, const Listing& listing, const Job& job) {
  Categories categories;
  const std::unique_ptr<Layout> layout = Layout::named(description["layout"].get<std::string>());
  for (const std::string& index : layout->index_names(description)) {
    std::string line;
    std::getline(std::ifstream(listing.folder / index), line);
    const Json head = parse_json_or_null(line + "]}");
    if (!head.contains("categories") || !categories.names.empty()) continue;
    for (const Json& category : head["categories"]) categories.names.push_back(category.at("name"));
  }
  const auto add = [&](const std::string& name) {
    const auto asset = job.catalog().assets().find(name);
    if (asset == job.catalog().assets().end() ? is_mesh_file(name) : !asset->second.names.empty())
      categories.of_file[name] = std::filesystem::path(name).stem();
  };
  for (const Origin& origin : listing.origins) {
    for (const auto& [name, fingerprint] : origin.inputs) add(name);
  }
  for (const auto& [name, asset] : job.catalog().assets()) {
    if (asset.pattern.empty()) add(name);
  }
  std::set<std::string> unseen;
  for (const auto& [file, name] : categories.of_file) unseen.insert(name);
  for (const std::string& name : categories.names) unseen.erase(name);
  categories.names.insert(categories.names.end(), unseen.begin(), unseen.end());
  return categories;
}

}  // namespace

void upgrade_description(Json& description, const Listing& listing, const Job& job,
                         const Fingerprints& shared) {
  Json& inputs = description["inputs"];
  const bool companions_match = has_same_companions(inputs, shared);
  std::map<std::string, std::string> checksums;
  for (const auto& file : inputs["xxh3"].items()) checksums[file.key()] = file.value();
  Terms terms = Terms::of(description);
  for (const auto& [name, fingerprint] : shared) {
    const std::string own = Fingerprint{fingerprint->file}.text();
    const std::string& then = checksums.try_emplace(name, own).first->second;
    if (then != own) terms.files[name] = then;
    else if (companions_match || fingerprint->named.empty())
      terms.files[name] = fingerprint->text();
    else terms.files[name] = own + std::string(own.size(), '0');
  }
  inputs.erase("xxh3");
  inputs.erase("companions");
  terms.store_in(description);
  description.erase("frames");
  if (uses_tars(description) && job.split()) description[kTarsMixSplits] = true;
  description["format_version"] = kDatasetFormatVersion;
  if (std::ranges::count(job.outputs(), Output::kBoxes, &OutputSpec::output) > 0)
    earlier_categories(description, listing, job).store_in(description);
}

bool upgrade_entries(const Survey& survey, const Json& description, const RunningShards& running) {
  const Listing& listing = survey.listing;
  Revision revision;
  for (const ListedFrame& frame : listing.frames) {
    const bool stays =
        listing.origins[frame.origin].is_recorded || running.contains(listing.suffix_of(frame));
    revision.fates.push_back(stays ? Fate::kKeep : Fate::kAmend);
  }
  if (std::ranges::count(revision.fates, Fate::kAmend) == 0) return false;

  const FrameFiles files(listing.folder);
  revision.amend = [&](const ListedFrame& frame, Json& entry) {
    Json inputs = Json::object();
    for (const auto& [name, fingerprint] : listing.origins[frame.origin].inputs)
      append_member(inputs, escape_file_name(name), fingerprint);
    Json sizes = Json::object();
    for (const auto& file : entry["files"].items()) {
      if (frame.tar == ListedFrame::kLoose && !files.is_lost(entry, file.key()))
        sizes[file.key()] = file_size(files.container_of(entry, file.key()));
    }
    entry["inputs"] = std::move(inputs);
    if (frame.tar == ListedFrame::kLoose) entry["sizes"] = std::move(sizes);
  };
  Transaction transaction(listing.folder);
  revise(listing, description, revision, transaction);
  transaction.commit();
  return true;
}

}  // namespace shadekiln
