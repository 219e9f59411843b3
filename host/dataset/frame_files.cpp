#include "host/dataset/frame_files.h"

#include <simdjson.h>
#include <sys/stat.h>

#include "host/base/files.h"
#include "host/base/npy.h"
#include "host/dataset/manifest.h"
#include "host/dataset/tar_sample.h"
#include "host/image/image.h"

namespace shadekiln {

bool is_whole_file(const std::filesystem::path& file, const std::string& bytes) {
  const std::string type = file.extension();
  if (type == ".png") return bytes.ends_with("IEND\xae\x42\x60\x82");
  if (type == ".jpg") return bytes.ends_with("\xff\xd9");
  if (type == ".json") return bytes.ends_with('\n') && !parse_json_or_null(bytes).is_null();
  try {
    if (type == ".npy") parse_npy(file, bytes);
    if (type == ".exr") decode_image(file, bytes);
  } catch (const InputError&) {
    return false;
  }
  return type == ".npy" || type == ".exr";
}

std::filesystem::path FrameFiles::container_of(const Json& entry, const std::string& name) const {
  return inside(folder_, entry.contains("tar") ? entry["tar"] : entry.at("files").at(name));
}

std::string FrameFiles::read(const Json& entry, const std::string& name) const {
  const std::filesystem::path file = container_of(entry, name);
  if (!entry.contains("tar")) return read_file(file);
  const Json& extent = entry.at("extents").at(name);
  return read_extent(file, extent.at(0), extent.at(1));
}

std::string FrameFiles::read_checked(const Json& entry, const std::string& name) const {
  std::string bytes = read(entry, name);
  if (entry.contains("xxh3") && checksum_of(bytes) != entry["xxh3"].value(name, "")) {
    throw InputError("{}{} is cut short or altered", container_of(entry, name).string(),
                     entry.contains("tar") ? ": " + entry["files"][name].get<std::string>() : "");
  }
  return bytes;
}

bool FrameFiles::are_intact(const Json& entry) const {
  try {
    for (const auto& file : entry.at("files").items()) (void)read_checked(entry, file.key());
  } catch (const InputError&) {
    return false;
  }
  return true;
}

bool FrameFiles::is_lost(const Json& entry, const std::string& name) const {
  const std::filesystem::path file = container_of(entry, name);
  std::error_code failure;
  const uintmax_t size = file_size(file, failure);
  if (failure && failure != std::errc::no_such_file_or_directory)
    throw InputError("cannot read {}: {}", file.string(), failure.message());
  if (failure || size == 0) return true;
  if (entry.contains("sizes") && size >= entry["sizes"].value(name, UINTMAX_MAX)) return false;
  const std::string bytes = read_file(file);
  return checksum_of(bytes) != entry.at("xxh3").value(name, "") && !is_whole_file(file, bytes);
}

bool FrameFiles::any_is_lost(const std::string& line) const {
  thread_local simdjson::dom::parser parser;
  const simdjson::dom::object entry = parser.parse(line);
  if (entry["tar"].is_string()) return false;  // Mending has seen to those.
  const auto has_its_size = [&](const simdjson::dom::key_value_pair& file) {
    struct stat status{};
    int64_t size = 0;
    const std::string path = fmt::format("{}/{}", folder_.native(), std::string_view(file.value));
    return entry["sizes"][file.key].get(size) == simdjson::SUCCESS &&
           stat(path.c_str(), &status) == 0 && status.st_size >= size;
  };
  // NOLINTNEXTLINE(readability-use-anyofallof): to the standard, simdjson's object is no range.
  for (const simdjson::dom::key_value_pair& file : simdjson::dom::object(entry["files"])) {
    if (!has_its_size(file) && is_lost(parse_json(line), std::string(file.key))) return true;
  }
  return false;
}

}  // namespace shadekiln
