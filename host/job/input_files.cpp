#include "host/job/input_files.h"

#include "host/base/files.h"
#include "host/job/file_pattern.h"
#include "host/job/mesh_formats.h"

namespace shadekiln {

FileReference InputFiles::reference(const Value& name) const {
  const auto given = given_.find(name.text());
  FileReference file =
      given != given_.end()
          ? given->second
          : FileReference{base_ / name.text(), name.node().line > 0 ? name.node().location() : ""};
  file.name = name.text();
  file.varies = name.varies();
  file.choice = name.last_choice();
  return file;
}

FileReference InputFiles::resolve(const Value& name) {
  FileReference file = reference(name);
  if (file.is_in_memory() || !name.pattern().empty()) return file;
  // Once, since a file that goes while the job runs costs only the frames that still need it.
  remember<bool>("exists " + file.name, [&] {
    std::error_code status;
    if (std::filesystem::file_size(file.path, status) == static_cast<uintmax_t>(-1))
      throw name.error(fmt::format("cannot read {}: {}", file.path.string(), status.message()));
    return true;
  });
  const std::scoped_lock lock(*mutex_);
  if (!file.varies) shared_.try_emplace(file.name, file);
  return file;
}

FileReference InputFiles::resolve_asset(const Value& name) {
  return name.is_swept() ? reference(name) : resolve(name);
}

std::pair<FileReference, std::string> InputFiles::read(const Value& name) {
  FileReference file = resolve(name);
  FileState state = FileState::stamp(file.path);
  std::string text = file.read_with(
      [](const std::filesystem::path& path) { return read_file(path, size_t{64} << 20U); });
  state.checksum = hash_bytes(text);
  file.fingerprint = std::make_shared<const Fingerprint>(Fingerprint{state});
  const std::scoped_lock lock(*mutex_);
  if (!file.varies) shared_[file.name] = file;
  return {std::move(file), std::move(text)};
}

const std::vector<std::string>& InputFiles::match(const FilePattern& pattern) {
  const auto [known, added] = matches_.try_emplace(pattern);
  if (!added) return known->second;
  FileMatches found = match_files(base_, pattern.text, output_);
  left_out_.merge(found.unsearched);
  for (std::string& file : found.files) {
    if (!pattern.is_for_meshes || is_mesh_file(file)) known->second.push_back(std::move(file));
    else if (is_unsupported_asset(file)) left_out_[base_ / file] = why_not_a_mesh(base_ / file);
  }
  return known->second;
}

}  // namespace shadekiln
