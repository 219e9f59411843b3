// Runs one shard of a job on several devices at once.
#pragma once

#include "host/render/renderer.h"

namespace shadekiln {

class RendererGroup {
 public:
  /// A device that fails sets `options.stop`, to stop the others. The options' callbacks are
  /// called one at a time.
  RendererGroup(std::span<Device* const> devices, const Job& job, RenderOptions options = {});

  Renderer& first() { return *renderers_.front(); }

  /// As Renderer::run, but the devices' frames reach the sink in no particular order.
  /// `dealt` is as for Selection::of.
  RenderReport run(FrameSink& sink, const Shard& shard, const FrameKeys& dealt);
  RenderReport run(FrameSink& sink, const Shard& shard) { return run(sink, shard, job_.keys()); }

 private:
  const Job& job_;
  RenderOptions options_;
  std::atomic<bool> own_stop_ = false;
  std::mutex mutex_;
  std::vector<uint64_t> done_;  ///< By each device
  std::vector<std::unique_ptr<Renderer>> renderers_;
};

}  // namespace shadekiln
