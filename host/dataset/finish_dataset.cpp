#include "host/dataset/finish_dataset.h"

#include "host/dataset/dataset_reader.h"
#include "host/dataset/frame_map.h"
#include "host/dataset/mend.h"
#include "host/dataset/update.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

/// Once every frame is made, the next shards can be dealt even shares of whatever the job then has.
void end_deal_if_done(const fs::path& folder, DatasetRecord& record, const Listing& listing) {
  if (!record.plan || !record.plan->deal || fs::exists(folder / kUpdateFolder)) return;
  FrameMap map(record.plan->keys);
  for (const ListedFrame& frame : listing.frames) map.cover(frame);
  map.cover(read_skipped(folder));
  if (map.missing_count() > 0) return;
  record.plan->deal.reset();
  record.write(folder);
}

}  // namespace

void finish_dataset(const fs::path& folder, const Job& job, const DatasetOptions& options,
                    const RenderOptions& rendering, const Ending& ending) {
  const OutputFile lock = lock_dataset(folder);
  if (running_shards(folder).empty()) {
    FingerprintStore::gather(folder);
    const bool updates =
        options.update && !ending.was_stopped && fs::exists(folder / kUpdateFolder);
    if (updates || ending.may_have_doubles || options.shard.count > 1) {
      DatasetRecord record = DatasetRecord::read(folder);
      if (updates) apply_update(folder, record, job, options, rendering);
      const Listing listing = Listing::read(folder, record.has_sweeps());
      end_deal_if_done(folder, record, listing);
      mend(listing, record.description, {});
    }
  }

  const std::vector<std::string> failures = write_indexes(folder);
  if (failures.empty()) return;
  // Another shard, or another run, may be about to restore the files that they need.
  if (ending.was_stopped || options.shard.count > 1) rendering.warn(failures.front());
  else
    throw std::runtime_error(
        fmt::format("{}; run `shadekiln check --repair`, and then this again", failures.front()));
}

std::vector<std::string> write_indexes(const fs::path& folder) {
  return DatasetReader(folder).make_indexes([](const fs::path& file, const std::string& bytes) {
    fs::create_directories(file.parent_path());
    replace_file(file, bytes);
  });
}

}  // namespace shadekiln
