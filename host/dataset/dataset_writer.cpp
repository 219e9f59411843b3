#include "host/dataset/dataset_writer.h"

#include <tbb/parallel_for.h>

#include "host/dataset/frame_entry.h"
#include "host/dataset/mend.h"
#include "host/dataset/transaction.h"
#include "host/render/look.h"

namespace shadekiln {

namespace fs = std::filesystem;

DatasetWriter::DatasetWriter(const fs::path& folder, const Job& job, const Device& device,
                             const DatasetOptions& options, OpenDataset dataset)
    : job_(job),
      dataset_(std::move(dataset)),
      shard_{folder, shard_suffix(options.shard)},
      target_(dataset_.update ? folder / kUpdateFolder : folder),
      layout_(Layout::named(options.layout)),
      categories_(Categories::of(dataset_.record.description)),
      kernels_encode_png_(options.png == "kernels" || (options.png == "auto" && device.is_gpu())),
      has_other_look_(!dataset_.update && dataset_.record.description["look"] != kLook),
      allows_other_look_(options.allow_build_change) {
  take_over_shard(dataset_.update ? *dataset_.update : dataset_.survey.listing);
}

void DatasetWriter::begin_shard(const Shard& shard) {
  shard_.suffix = shard_suffix(shard);
  const OutputFile lock = lock_dataset(shard_.folder);
  refuse_rivals(shard_);
  const auto list = [&] {
    return Listing::read({target_.folder(), shard_.suffix}, dataset_.record.has_sweeps());
  };
  own_listing_ = list();
  if (mend(*own_listing_, dataset_.record.description, {.is_one_shard = true}))
    own_listing_ = list();
  take_over_shard(*own_listing_);
}

void DatasetWriter::take_over_shard(const Listing& listing) {
  running_.emplace(shard_.manifest(), OutputFile::Mode::kAppend).lock();
  const ShardFiles written{target_.folder(), shard_.suffix};
  manifest_ = std::make_unique<OutputFile>(written.manifest(), OutputFile::Mode::kAppend);
  const Json& description = dataset_.record.description;
  if (uses_tars(description)) tars_.emplace(written, listing, split_names(description));
  cut_torn_line(shard_.fingerprints());
  // Every asset gets another try, so this run's list replaces the last one's.
  fs::remove(shard_.skipped());
  skipped_ = std::make_unique<SkippedList>(shard_.skipped());
}

const FrameKeys& DatasetWriter::dealt_keys() const {
  const std::optional<Plan>& plan = dataset_.record.plan;
  return plan && plan->deal ? plan->deal->keys : job_.keys();
}

Delivery DatasetWriter::delivery(const OutputSpec& output) const {
  const bool png = kernels_encode_png_ && output.has_file && output.is_png();
  return {
      (output.has_file && !png) || output.output == Output::kBoxes || layout_->reads(output.output),
      png};
}

void DatasetWriter::visit_listed(uint64_t variant, uint64_t first, uint64_t end,
                                 const ListedVisit& visit) const {
  const Listing& earlier = dataset_.update ? *dataset_.update : dataset_.survey.listing;
  const std::span<const ListedFrame> frames = earlier.find(variant, first, end);
  if (!own_listing_) {
    visit(earlier, frames);
    return;
  }
  for (const ListedFrame& frame : frames) {
    if (earlier.suffix_of(frame) != shard_.suffix) visit(earlier, {&frame, 1});
  }
  visit(*own_listing_, own_listing_->find(variant, first, end));
}

std::vector<uint64_t> DatasetWriter::finished_views(const Selection::Run& run) {
  std::vector<uint64_t> views;
  const Survey& survey = dataset_.survey;
  const auto add_whole = [&](const Listing& listing, std::span<const ListedFrame> frames) {
    const FrameFiles files(listing.folder);
    std::vector<uint8_t> is_whole(frames.size());
    visit_in_parallel(listing, frames, [&](const ListedFrame& frame, LineSource& lines) {
      if (&listing == &survey.listing && survey.verdict_on(frame).standing == Standing::kStale)
        return;
      if (tars_ || !files.any_is_lost(lines.line(frame))) is_whole[&frame - frames.data()] = 1;
    });
    for (size_t i = 0; i < frames.size(); ++i) {
      if (is_whole[i] != 0) views.push_back(frames[i].view);
    }
  };
  const uint64_t variant = job_.keys().hash_of(run.variant);
  if (dataset_.update) add_whole(survey.listing, survey.listing.find(variant, run.first, run.end));
  visit_listed(variant, run.first, run.end, add_whole);
  std::ranges::sort(views);
  views.erase(std::ranges::unique(views).begin(), views.end());
  return views;
}

Json DatasetWriter::describe(const FinishedFrame& frame) const {
  const Scene& scene = frame.scene();
  Json entry = frame_entry(job_, scene.variant, frame.frame(), frame.prefix,
                           dataset_.record.repeats_then(scene.variant.repeat));
  std::set<std::string> ignored;
  for (const SceneObject& object : scene.objects)
    ignored.insert(object.mesh->extras.ignored.begin(), object.mesh->extras.ignored.end());
  if (!ignored.empty()) entry["ignored"] = ignored;
  Json& inputs = entry["inputs"] = Json::object();
  for (const auto& [name, fingerprint] : scene.inputs)
    append_member(inputs, escape_file_name(name), fingerprint->text());
  for (const FileReference& file : scene.variant.passed_over)
    entry["redrawn"].push_back(escape_file_name(file.name));
  if (has_other_look_) entry["look"] = kLook;
  return entry;
}

bool DatasetWriter::restore(const Json& listed, Json& entry, std::vector<FrameFile>& files) const {
  // Its files must agree with each other.
  for (const char* field : {"key", "scales", "look", "inputs"}) {
    if (listed.value(field, Json()) != entry.value(field, Json())) return true;
  }
  // The user may have edited the files that are still there.
  bool differs = false;
  std::erase_if(files, [&](const FrameFile& file) {
    const bool is_listed = listed["files"].contains(file.name);
    if (is_listed && !target_.is_lost(listed, file.name)) {
      entry["xxh3"][file.name] = listed.at("xxh3").at(file.name);
      entry["sizes"][file.name] = listed.at("sizes").value(file.name, Json(0));
      return true;
    }
    // Another build or encoder can give other bytes.
    differs = differs || !is_listed || listed["xxh3"][file.name] != entry["xxh3"][file.name];
    return false;
  });
  entry["index"] = listed["index"];
  return differs;
}

DatasetWriter::Record DatasetWriter::write_frame(const BatchSlot& slot, size_t index) {
  const BatchFrame& place = slot.batch().frames[index];
  const Variant& variant = slot.batch().scene_of(place).variant;
  const FinishedFrame frame{job_, slot, index,
                            job_.key_prefix(variant, dataset_.record.repeats_then(variant.repeat)),
                            &categories_.of_file};
  Json entry = describe(frame);
  const std::string key = frame.key();
  std::vector<FrameFile> files = layout_->make_files(frame, entry);
  for (FrameFile& file : files) {
    if (tars_)
      file.path = fmt::format("{}.{}{}", key, file.name, fs::path(file.path).extension().string());
    entry["files"][file.name] = file.path;
    entry["xxh3"][file.name] = checksum_of(view_of(file.bytes));
    if (!tars_) entry["sizes"][file.name] = view_of(file.bytes).size();
  }
  if (tars_) {
    add_own_entry(entry, files);
    const bool mixes_splits = dataset_.record.description.contains(kTarsMixSplits);
    return {to_text(entry), TarSample::of(std::move(files)),
            mixes_splits ? "" : entry.value("split", "")};
  }

  // A listed frame is here because it has lost a file.
  Json listed;
  visit_listed(variant.hash, place.view, place.view + 1,
               [&](const Listing& listing, std::span<const ListedFrame> frames) {
                 if (!frames.empty()) listed = LineSource(listing).entry(frames.back());
               });
  const bool needs_line = listed.is_null() || restore(listed, entry, files);
  if (!listed.is_null() && needs_line) has_doubled_entries_ = true;
  for (const FrameFile& file : files) {
    const fs::path path = target_.folder() / file.path;
    if (!fs::exists(path.parent_path())) fs::create_directories(path.parent_path());
    if (listed.is_null()) write_file(path, view_of(file.bytes));
    else replace_file(path, view_of(file.bytes));
    writeback_.add(path);
  }
  return {needs_line ? to_text(entry) : ""};
}

std::function<void()> DatasetWriter::store(BatchSlot& slot) {
  if (has_other_look_ && !allows_other_look_)
    throw different_look(shard_.folder, dataset_.record.description["look"]);
  const auto records = std::make_shared<std::vector<Record>>(slot.batch().frames.size());
  tbb::parallel_for(size_t{0}, records->size(), [&](size_t index) {
    const Profile::Scope scope(slot.profile(), Stage::kMakeFiles);
    (*records)[index] = write_frame(slot, index);
  });
  return [this, records, &slot] {
    std::string inputs;
    for (const auto& scene : slot.batch().scenes)
      inputs += dataset_.fingerprints.lines_for(scene->inputs);
    if (!inputs.empty()) write_file(shard_.fingerprints(), inputs, OutputFile::Mode::kAppend);
    std::string lines;
    for (Record& record : *records) {
      if (tars_) tars_->append(record.split, record.sample, record.line);
      if (!record.line.empty()) lines.append(record.line) += '\n';
    }
    if (tars_) tars_->flush();
    manifest_->write(lines);
  };
}

void DatasetWriter::skip(const BadInput& input, const Selection::Run& run, uint64_t frames) {
  skipped_->add(input, job_.keys(), run, frames);
}

void DatasetWriter::finish_shard() {
  if (tars_) tars_->close();
  skipped_->close();
  manifest_->close();
  running_.reset();
}

}  // namespace shadekiln
