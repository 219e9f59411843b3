#include "host/dataset/dataset_writer.h"

#include <tbb/parallel_for.h>

#include <set>

#include "host/dataset/frame_entry.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

Json describe_frame(const FinishedFrame& finished) {
  Json entry =
      frame_entry(finished.job, finished.scene().variant, finished.frame(), finished.key());
  std::set<std::string> ignored;
  for (const SceneObject& object : finished.scene().objects)
    ignored.insert(object.mesh->extras.ignored.begin(), object.mesh->extras.ignored.end());
  if (!ignored.empty()) entry["ignored"] = ignored;
  return entry;
}

void mend_lists(const ShardFiles& shard) {
  const uint64_t whole =
      read_json_lines(shard.manifest(), "key", [](const Json& /*entry*/, uint64_t /*offset*/) {});
  if (whole < file_size(shard.manifest())) resize_file(shard.manifest(), whole);
  // Every asset gets another try, so this run's list replaces the last one's.
  remove(shard.skipped());
}

}  // namespace

DatasetWriter::DatasetWriter(const fs::path& folder, const Job& job, const Device& device,
                             const DatasetOptions& options)
    : shard_{folder, shard_suffix(options.shard)},
      job_(job),
      layout_(Layout::named(options.layout)),
      uses_tar_(options.layout == "webdataset"),
      kernels_encode_png_(options.png == "kernels" || (options.png == "auto" && device.is_gpu())) {
  {
    const OutputFile lock = claim_folder(folder, job, device, options);
    // What another division of the job left is put in order too.
    for (const ShardFiles& rival : idle_rivals()) {
      mend_lists(rival);
      if (uses_tar_) TarShards(rival).close();
    }
    take_over_shard();
  }
  earlier_ = std::make_unique<Manifests>(folder);
  earlier_->for_each([&](const Json& entry, Manifests::Place place) { note_listed(entry, place); });
}

void DatasetWriter::begin_shard(const Shard& shard) {
  shard_.suffix = shard_suffix(shard);
  {
    const OutputFile lock = lock_dataset(shard_.folder);
    idle_rivals();
    take_over_shard();
  }
  const size_t own = earlier_->add(shard_);
  std::erase_if(listed_, [&](const auto& listed) { return listed.second.shard == own; });
  earlier_->for_each_in(
      own, [&](const Json& entry, Manifests::Place place) { note_listed(entry, place); });
}

void DatasetWriter::note_listed(const Json& entry, Manifests::Place place) {
  listed_[hash_bytes(entry["key"].get<std::string>())] = place;
}

/// Another division of the job has some of this shard's frames, so it must not be running.
std::vector<ShardFiles> DatasetWriter::idle_rivals() const {
  std::vector<ShardFiles> rivals = ShardFiles::all_in(shard_.folder);
  std::erase_if(rivals, [&](const ShardFiles& other) {
    const bool is_own = other.suffix == shard_.suffix;
    if (!is_own && other.goes_with(shard_)) return true;
    if (OutputFile(other.manifest(), OutputFile::Mode::kAppend).try_lock()) return is_own;
    if (is_own) throw Busy("another process is writing to {}", shard_.folder.string());
    throw InputError("another process is writing to {}, with another number of shards",
                     shard_.folder.string());
  });
  return rivals;
}

void DatasetWriter::take_over_shard() {
  if (exists(shard_.manifest())) mend_lists(shard_);
  if (uses_tar_) tars_.emplace(shard_);
  manifest_ = std::make_unique<OutputFile>(shard_.manifest(), OutputFile::Mode::kAppend);
  manifest_->lock();
}

Delivery DatasetWriter::delivery(const OutputSpec& output) const {
  const bool png = kernels_encode_png_ && output.has_file && output.is_png();
  return {
      (output.has_file && !png) || output.output == Output::kBoxes || layout_->reads(output.output),
      png};
}

std::function<bool(uint64_t)> DatasetWriter::finished_views(const Variant& variant) {
  if (listed_.empty()) return {};
  return [this, prefix = job_.key_prefix(variant)](uint64_t view) {
    const auto found = listed_.find(hash_bytes(frame_key(prefix, view)));
    if (found == listed_.end() || tars_) return found != listed_.end();
    const std::scoped_lock lock(earlier_mutex_);
    const Json entry = earlier_->at(found->second);
    return std::ranges::all_of(entry.at("files"), [&](const Json& file) {
      return fs::exists(shard_.folder / file.get<std::string>());
    });
  };
}

/// Another build or encoder can give other bytes. The checksum changes first: until the file is
/// there, the next run makes it again.
void DatasetWriter::restore(const FrameFile& file, const Json& entry) const {
  const Manifests::Place place = listed_.at(hash_bytes(entry["key"].get<std::string>()));
  const std::scoped_lock lock(earlier_mutex_);
  if (earlier_->at(place).value("scales", Json()) != entry.value("scales", Json()))
    throw InputError(
        "{} would not have the scale that the manifest lists; render into a new folder", file.path);
  earlier_->set_checksum(place, file.name, entry["xxh3"][file.name]);
  replace_file(shard_.folder / file.path, view_of(file.bytes));
}

DatasetWriter::Record DatasetWriter::write_frame(const FinishedFrame& frame) const {
  Json entry = describe_frame(frame);
  const std::string key = frame.key();
  const bool listed = listed_.contains(hash_bytes(key));
  std::vector<FrameFile> files = layout_->make_files(frame, entry);
  for (FrameFile& file : files) {
    if (tars_)
      file.path = fmt::format("{}.{}{}", key, file.name, fs::path(file.path).extension().string());
    entry["files"][file.name] = file.path;
    entry["xxh3"][file.name] = checksum_of(view_of(file.bytes));
  }
  if (tars_) {
    files.push_back({"json", key + ".json", to_text(entry)});
    entry["files"]["json"] = files.back().path;
    entry["xxh3"]["json"] = checksum_of(view_of(files.back().bytes));
    return {to_text(entry), TarSample::of(std::move(files))};
  }

  for (const FrameFile& file : files) {
    const fs::path path = shard_.folder / file.path;
    if (!fs::exists(path.parent_path())) fs::create_directories(path.parent_path());
    // A listed frame is here because one of its files was deleted. The user may have edited the
    // others.
    if (listed && fs::exists(path)) continue;
    if (listed) restore(file, entry);
    else write_file(path, view_of(file.bytes));
    writeback_.add(path);
  }
  return {listed ? "" : to_text(entry), {}};
}

std::function<void()> DatasetWriter::store(Lane& lane) {
  const auto records = std::make_shared<std::vector<Record>>(lane.batch().frames.size());
  tbb::parallel_for(size_t{0}, records->size(), [&](size_t index) {
    const Profile::Scope scope(lane.profile(), Stage::kMakeFiles);
    const Variant& variant = lane.batch().scene_of(lane.batch().frames[index]).variant;
    (*records)[index] = write_frame({job_, lane, index, job_.key_prefix(variant)});
  });
  return [this, records] {
    std::string lines;
    for (Record& record : *records) {
      if (tars_) tars_->append(record.sample, record.line);
      if (!record.line.empty()) lines.append(record.line) += '\n';
    }
    if (tars_) tars_->flush();
    manifest_->write(lines);
  };
}

void DatasetWriter::skip(const BadAsset& asset, uint64_t frames) {
  const auto [found, added] = skipped_.try_emplace(
      asset.file(),
      Json{{"asset", asset.file().string()}, {"reason", asset.what()}, {"frames", 0}});
  found->second["frames"] = found->second["frames"].get<uint64_t>() + frames;
  if (added) write_file(shard_.skipped(), to_text(found->second) + "\n", OutputFile::Mode::kAppend);
}

void DatasetWriter::finish_shard() {
  if (tars_) tars_->close();
  std::string lines;
  for (const auto& [file, entry] : skipped_) lines += to_text(entry) + "\n";
  if (!lines.empty()) replace_file(shard_.skipped(), lines);
  skipped_.clear();
  std::exchange(manifest_, nullptr)->close();
}

void write_indexes(const fs::path& folder) {
  // Whichever shard finishes last sees every frame.
  const OutputFile lock = lock_dataset(folder);
  DatasetReader(folder).make_indexes([](const fs::path& file, const std::string& bytes) {
    fs::create_directories(file.parent_path());
    replace_file(file, bytes);
  });
}

}  // namespace shadekiln
