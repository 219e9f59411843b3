#include "host/job/input_files.h"

#include "host/base/files.h"

namespace shadekiln {

FileReference InputFiles::reference(const Value& name) const {
  if (const auto found = given_.find(name.text()); found != given_.end()) return found->second;
  return {base_ / name.text(), name.node().line > 0 ? name.node().location() : ""};
}

FileReference InputFiles::resolve(const Value& name) {
  FileReference file = reference(name);
  const std::scoped_lock lock(*mutex_);
  if (fixed_.contains(name.text()) || given_.contains(name.text())) return file;
  std::error_code status;
  if (std::filesystem::file_size(file.path, status) == static_cast<uintmax_t>(-1)) {
    throw name.error(fmt::format("cannot read {}: {}", file.path.string(), status.message()));
  }
  if (!name.is_swept()) fixed_.emplace(name.text(), file.path);
  return file;
}

FileReference InputFiles::resolve_asset(const Value& name) {
  return name.is_swept() ? reference(name) : resolve(name);
}

const Node& InputFiles::document(const Value& name) {
  const std::filesystem::path path = resolve(name).path;
  const std::scoped_lock lock(*mutex_);
  if (!documents_.contains(path)) {
    const auto refuse_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      if (depth > 32) throw name.error(fmt::format("{} is nested too deeply", path.string()));
      return true;
    };
    try {
      const Json json = Json::parse(read_file(path, size_t{64} << 20U), refuse_depth);
      documents_.emplace(path, document_from_json(json, path.string()));
    } catch (const Json::exception& error) {
      throw name.error(fmt::format("{} is not valid JSON: {}", path.string(), error.what()));
    }
  }
  return documents_.at(path);
}

}  // namespace shadekiln
