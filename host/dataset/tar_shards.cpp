#include "host/dataset/tar_shards.h"

#include <archive.h>
#include <archive_entry.h>

namespace shadekiln {
namespace {

constexpr uint64_t kTarBlock = 512;
constexpr uint64_t kTarEnding = 2 * kTarBlock;
constexpr uint64_t kMaxTarBytes = 1'000'000'000;
constexpr uint64_t kMaxTarSamples = 10'000;

/// Where a frame's last file ends, with its padding.
uint64_t end_of_sample(const Json& entry) {
  uint64_t end = 0;
  for (const Json& extent : entry.at("extents"))
    end = max(end, extent.at(0).get<uint64_t>() + extent.at(1).get<uint64_t>());
  return divide_rounding_up(end, kTarBlock) * kTarBlock;
}

}  // namespace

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

std::string TarShards::name_of(uint64_t number) const {
  return fmt::format("frames{}-{:06}.tar", shard_.suffix, number);
}

TarShards::TarShards(ShardFiles shard) : shard_(std::move(shard)) {
  struct Contents {
    uint64_t on_disk;
    uint64_t listed = 0;
    uint64_t samples = 0;
  };
  std::map<std::string, Contents> tars;
  const auto is_there = [&](const Json& entry) {
    const std::string name = entry.at("tar");
    if (!tars.contains(name))
      tars[name] = {exists(shard_.folder / name) ? file_size(shard_.folder / name) : 0};
    return end_of_sample(entry) <= tars[name].on_disk;
  };
  bool lost_any = false;
  read_json_lines(shard_.manifest(), "tar", [&](const Json& entry, uint64_t /*offset*/) {
    lost_any = !is_there(entry) || lost_any;
    Contents& tar = tars[entry["tar"]];
    if (is_there(entry))
      tar = {tar.on_disk, max(tar.listed, end_of_sample(entry)), tar.samples + 1};
  });
  if (lost_any) {
    std::string kept;
    read_json_lines(shard_.manifest(), "tar", [&](const Json& entry, uint64_t /*offset*/) {
      kept += is_there(entry) ? to_text(entry) + "\n" : "";
    });
    replace_file(shard_.manifest(), kept);
  }

  // A stopped run can have begun files after the last one that it listed.
  constexpr uint64_t kMaxTars = 1'000'000;
  for (uint64_t number = 0;
       number < kMaxTars && (!tars.empty() || exists(shard_.folder / name_of(number))); ++number) {
    const auto found = tars.extract(name_of(number));
    const std::filesystem::path file = shard_.folder / name_of(number);
    if (!found || found.mapped().samples == 0) {
      remove(file);
      continue;
    }
    number_ = number;
    size_ = found.mapped().listed;
    samples_ = found.mapped().samples;
    std::string ending(kTarEnding + 1, '\1');
    std::ifstream(file)
        .seekg(static_cast<std::streamoff>(size_))
        .read(ending.data(), std::ssize(ending));
    if (ending == std::string(kTarEnding, '\0') + '\1') continue;
    resize_file(file, size_);
    resize_file(file, size_ + kTarEnding);
  }
}

void TarShards::append(const TarSample& sample, std::string& entry) {
  if (samples_ > 0 && (samples_ >= kMaxTarSamples || size_ + sample.size > kMaxTarBytes)) {
    close();
    ++number_;
    size_ = samples_ = 0;
  }
  if (!file_) {
    file_.emplace(shard_.folder / name_of(number_), OutputFile::Mode::kAppend);
    resize_file(shard_.folder / name_of(number_), size_);
  }
  for (const FileBytes& piece : sample.pieces) unwritten_.push_back(view_of(piece));
  entry.pop_back();
  entry += fmt::format(R"(,"tar":"{}","extents":{{)", name_of(number_));
  for (const TarSample::Extent& extent : sample.extents)
    entry += fmt::format(R"("{}":[{},{}],)", extent.name, size_ + extent.offset, extent.size);
  entry.back() = '}';
  entry += '}';
  size_ += sample.size;
  ++samples_;
}

void TarShards::flush() {
  if (file_) file_->write(std::exchange(unwritten_, {}));
}

void TarShards::close() {
  if (!file_) return;
  const std::string ending(kTarEnding, '\0');
  unwritten_.push_back(ending);
  file_->write(std::exchange(unwritten_, {}));
  file_->close();
  file_.reset();
}

}  // namespace shadekiln
