#include "host/dataset/dataset_reader.h"

#include "host/dataset/dataset_folder.h"

namespace shadekiln {
namespace {

Json read_description(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "dataset.json";
  Json description = Json::parse(read_file(file), nullptr, false);
  if (!description.is_object() || description["format"] != "shadekiln" ||
      !description["layout"].is_string())
    throw InputError("{} is damaged, or is not a Shadekiln dataset's", file.string());
  if (description["format_version"] != kDatasetFormatVersion)
    throw InputError("{} has format version {}, and this build reads version {}", file.string(),
                     to_text(description["format_version"]), kDatasetFormatVersion);
  return description;
}

}  // namespace

DatasetReader::DatasetReader(std::filesystem::path folder)
    : folder_(std::move(folder)), description_(read_description(folder_)), manifests_(folder_) {}

std::filesystem::path DatasetReader::inside(const std::string& relative) const {
  const std::filesystem::path path(relative);
  if (path.is_absolute() || std::ranges::count(path, "..") > 0)
    throw InputError("the manifest names {}, which is outside the dataset", relative);
  return folder_ / path;
}

std::filesystem::path DatasetReader::container_of(const Json& entry,
                                                  const std::string& name) const {
  return inside(entry.contains("tar") ? entry["tar"] : entry.at("files").at(name));
}

std::string DatasetReader::read(const Json& entry, const std::string& name) const {
  const std::filesystem::path file = container_of(entry, name);
  if (!entry.contains("tar")) return read_file(file);
  const auto [offset, size] = entry.at("extents").at(name).get<std::array<uint64_t, 2>>();
  std::error_code failure;
  const uint64_t whole = file_size(file, failure);
  if (failure) throw InputError("cannot read {}: {}", file.string(), failure.message());
  if (offset > whole || size > whole - offset) throw InputError("{} is cut short", file.string());
  std::string bytes(size, '\0');
  std::ifstream(file)
      .seekg(static_cast<std::streamoff>(offset))
      .read(bytes.data(), std::ssize(bytes));
  return bytes;
}

void DatasetReader::make_indexes(
    const std::function<void(const std::filesystem::path&, const std::string&)>& visit) {
  const std::string name = description_["layout"];
  if (name == "folder" || name == "webdataset") return;
  std::map<std::string, std::vector<Manifests::Place>> folders;
  manifests_.for_each([&](const Json& entry, Manifests::Place place) {
    folders[entry.at("folder")].push_back(place);
  });

  const std::unique_ptr<Layout> layout = Layout::named(name);
  for (const auto& [folder, places] : folders) {
    IndexRequest request{
        {},
        [&](const Json& entry, const char* file) { return read(entry, file); },
        [&, where = inside(folder)](const std::string& file, const std::string& bytes) {
          visit(where / file, bytes);
        }};
    for (const Manifests::Place place : places) {
      Json& entry = request.entries.emplace_back(manifests_.at(place));
      entry.erase("parameters");
      entry.erase("xxh3");
    }
    std::ranges::sort(request.entries, {}, [](const Json& entry) {
      return std::pair(entry.at("index").get<uint64_t>(),
                       std::string_view(entry.at("key").get_ref<const std::string&>()));
    });
    layout->make_indexes(request);
  }
}

}  // namespace shadekiln
