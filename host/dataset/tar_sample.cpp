#include "host/dataset/tar_sample.h"

#include <archive.h>
#include <archive_entry.h>

#include <fstream>

#include "host/base/files.h"

namespace shadekiln {

TarSample TarSample::of(std::vector<FrameFile> files) {
  std::string framing;  // The headers and padding since the last file's bytes
  std::string* destination = &framing;
  const std::unique_ptr<archive, int (*)(archive*)> tar(archive_write_new(), archive_write_free);
  const auto check = [&](la_ssize_t status) {
    if (status < 0)
      throw std::runtime_error(
          fmt::format("cannot make a tar file: {}", archive_error_string(tar.get())));
  };
  const auto append = [](archive* /*tar*/, void* where, const void* data, size_t size) {
    if (std::string* bytes = *static_cast<std::string**>(where))
      bytes->append(static_cast<const char*>(data), size);
    return static_cast<la_ssize_t>(size);
  };
  check(archive_write_set_format_pax_restricted(tar.get()));
  check(archive_write_set_bytes_per_block(tar.get(), 0));
  check(archive_write_open(tar.get(), static_cast<void*>(&destination), nullptr, append, nullptr));

  TarSample sample;
  const auto add = [&](FileBytes piece) {
    sample.size += view_of(piece).size();
    sample.pieces.push_back(std::move(piece));
  };
  for (FrameFile& file : files) {
    const std::string_view bytes = view_of(file.bytes);
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header(archive_entry_new(),
                                                                          archive_entry_free);
    archive_entry_set_pathname(header.get(), file.path.c_str());
    archive_entry_set_mode(header.get(), AE_IFREG | 0644);
    archive_entry_set_size(header.get(), std::ssize(bytes));
    check(archive_write_header(tar.get(), header.get()));
    add(std::exchange(framing, ""));
    sample.extents.push_back({file.name, sample.size, bytes.size()});
    destination = nullptr;
    check(archive_write_data(tar.get(), bytes.data(), bytes.size()));
    destination = &framing;
    add(std::move(file.bytes));
  }
  check(archive_write_close(tar.get()));
  add(framing.substr(0, framing.size() - kTarEnding));
  return sample;
}

void TarSample::add_place(const std::string& tar, uint64_t offset, std::string& entry) const {
  entry.pop_back();
  entry += fmt::format(R"(,"tar":"{}","extents":{{)", tar);
  for (const Extent& extent : extents)
    entry += fmt::format(R"("{}":[{},{}],)", extent.name, offset + extent.offset, extent.size);
  entry.back() = '}';
  entry += '}';
}

TarContents TarContents::of(const std::filesystem::path& file) {
  const std::unique_ptr<archive, int (*)(archive*)> tar(archive_read_new(), archive_read_free);
  archive_read_support_format_tar(tar.get());
  TarContents contents{};
  int status = archive_read_open_filename(tar.get(), file.c_str(), kTarBlock);
  for (archive_entry* header = nullptr;
       status == ARCHIVE_OK &&
       (status = archive_read_next_header(tar.get(), &header)) == ARCHIVE_OK;) {
    const char* path = archive_entry_pathname(header);
    contents.members.push_back({path != nullptr ? path : "",
                                static_cast<uint64_t>(archive_filter_bytes(tar.get(), 0)),
                                static_cast<uint64_t>(archive_entry_size(header))});
  }
  std::error_code missing;
  contents.ends_rightly =
      status == ARCHIVE_EOF &&
      file_size(file, missing) ==
          static_cast<uint64_t>(archive_read_header_position(tar.get())) + kTarEnding;
  return contents;
}

std::string read_extent(const std::filesystem::path& tar, uint64_t offset, uint64_t size) {
  std::error_code failure;
  const uint64_t whole = file_size(tar, failure);
  if (failure) throw InputError("cannot read {}: {}", tar.string(), failure.message());
  if (offset > whole || size > whole - offset) throw InputError("{} is cut short", tar.string());
  std::string bytes(size, '\0');
  if (!std::ifstream(tar)
           .seekg(static_cast<std::streamoff>(offset))
           .read(bytes.data(), std::ssize(bytes)))
    throw InputError("cannot read {}: {}", tar.string(), std::strerror(errno));
  return bytes;
}

void add_own_entry(Json& entry, std::vector<FrameFile>& files) {
  entry["files"].erase("json");
  entry["xxh3"].erase("json");
  files.push_back({"json", entry["key"].get<std::string>() + ".json", to_text(entry)});
  entry["files"]["json"] = files.back().path;
  entry["xxh3"]["json"] = checksum_of(view_of(files.back().bytes));
}

}  // namespace shadekiln
