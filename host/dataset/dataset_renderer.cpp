#include "host/dataset/dataset_renderer.h"

#include "host/dataset/contact_sheet.h"

namespace shadekiln {

DatasetRenderer::DatasetRenderer(std::filesystem::path folder, const Job& job,
                                 std::span<Device* const> devices, DatasetOptions dataset,
                                 RenderOptions options)
    : folder_(std::move(folder)),
      job_(job),
      device_(*devices.front()),
      dataset_(std::move(dataset)),
      options_(std::move(options)),
      renderers_(devices, job, options_) {}

RenderReport DatasetRenderer::render(const Shard& shard) {
  if (writer_) {
    writer_->begin_shard(shard);
  } else {
    dataset_.shard = shard;
    open_dataset(folder_, job_, device_, dataset_, options_, renderers_.first().load_first_scene(),
                 [&](OpenDataset dataset) {
                   writer_ = std::make_unique<DatasetWriter>(folder_, job_, device_, dataset_,
                                                             std::move(dataset));
                 });
    const std::string caution = Layout::named(dataset_.layout)->caution(job_);
    if (!caution.empty() && shard.index == 0) options_.warn(caution);
  }
  RenderReport report;
  try {
    report = renderers_.run(*writer_, shard, writer_->dealt_keys());
  } catch (const Stopped&) {
    writer_->finish_shard();
    throw;
  }
  writer_->finish_shard();
  report.kept_frames = writer_->survey().count_kept();
  if (report.kept_frames > 0) report.gone_assets = writer_->survey().gone.size();
  const std::filesystem::path sheet = folder_ / "sheet.png";
  const std::optional<SheetSpec>& spec = job_.sheet();
  if (spec && shard.index == 0 &&
      (report.rendered > 0 || !exists(sheet) || !is_whole_file(sheet, read_file(sheet))))
    replace_file(sheet, make_contact_sheet(job_, *spec, renderers_.first()));
  return report;
}

void DatasetRenderer::finish(bool was_stopped) {
  if (!writer_) return;
  const Ending ending{writer_->has_doubled_entries(), was_stopped};
  writer_.reset();
  finish_dataset(folder_, job_, dataset_, options_, ending);
}

RenderReport write_dataset(const std::filesystem::path& folder, const Job& job,
                           std::span<Device* const> devices, const DatasetOptions& dataset,
                           const RenderOptions& options) {
  DatasetRenderer renderer(folder, job, devices, dataset, options);
  RenderReport report;
  try {
    report = renderer.render(dataset.shard);
  } catch (const Stopped&) {
    renderer.finish(true);
    throw;
  }
  renderer.finish(false);
  return report;
}

}  // namespace shadekiln
