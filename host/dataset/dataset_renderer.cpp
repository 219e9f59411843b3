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
      renderers_(devices, job, std::move(options)) {}

RenderReport DatasetRenderer::render(const Shard& shard) {
  if (writer_) {
    writer_->begin_shard(shard);
  } else {
    dataset_.shard = shard;
    dataset_.companions = renderers_.first().load_first_scene();
    writer_ = std::make_unique<DatasetWriter>(folder_, job_, device_, dataset_);
  }
  RenderReport report;
  try {
    report = renderers_.run(*writer_, shard);
  } catch (const Stopped&) {
    writer_->finish_shard();
    throw;
  }
  writer_->finish_shard();
  const std::filesystem::path sheet = folder_ / "sheet.png";
  const std::optional<SheetSpec>& spec = job_.sheet();
  if (spec && shard.index == 0 && (report.rendered > 0 || !exists(sheet)))
    replace_file(sheet, make_contact_sheet(job_, *spec, renderers_.first()));
  return report;
}

RenderReport write_dataset(const std::filesystem::path& folder, const Job& job,
                           std::span<Device* const> devices, const DatasetOptions& dataset,
                           const RenderOptions& options) {
  DatasetRenderer renderer(folder, job, devices, dataset, options);
  RenderReport report;
  try {
    report = renderer.render(dataset.shard);
  } catch (const Stopped&) {
    if (renderer.has_begun()) write_indexes(folder);
    throw;
  }
  write_indexes(folder);
  return report;
}

}  // namespace shadekiln
