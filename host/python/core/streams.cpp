#include "host/base/process_owned.h"
#include "host/python/core/bindings.h"

namespace shadekiln {
namespace {

class StreamHandle {
 public:
  StreamHandle(const JobHandle& job, const DeviceHandle& device, size_t batch, const Shard& shard,
               const Shard& part, const AssetLimits& limits)
      : stream_(make_process_owned<FrameStream>(job.job, device.shared,
                                                StreamOptions{batch, shard, part, limits})) {}
  StreamHandle(const StreamHandle&) = delete;
  StreamHandle& operator=(const StreamHandle&) = delete;
  ~StreamHandle() { close(); }

  std::optional<FrameBatch> next() {
    refuse_after_fork();
    const std::shared_ptr<FrameStream> stream = stream_;  // Another thread may close it meanwhile.
    if (!stream) return std::nullopt;
    wait_interruptibly([&](auto patience) { return stream->wait_for(patience); });
    for (const std::string& warning : stream->take_warnings())
      nb::module_::import_("warnings")
          .attr("warn")(text_with_file_names(warning), nb::handle(PyExc_UserWarning), 2);
    return stream->next();
  }

  void close() {
    std::shared_ptr<FrameStream> stream = std::move(stream_);
    const WithoutGil release;
    if (stream && getpid() == owner_) stream->stop();
    stream.reset();
  }

 private:
  std::shared_ptr<FrameStream> stream_;
  pid_t owner_ = getpid();
};

std::string entries_of(const FrameBatch& batch) {
  Json entries = Json::array();
  for (size_t frame = 0; frame < batch.frames.size(); ++frame)
    entries.push_back(batch.entry(frame));
  return to_text(entries);
}

}  // namespace

void bind_streams(nb::module_& module) {
  nb::class_<FrameBatch>(module, "Batch")
      .def_prop_ro("size", [](const FrameBatch& batch) { return batch.frames.size(); })
      .def("arrays", [](const FrameBatch& batch) { return batch.arrays; })
      .def("keys", &FrameBatch::keys)
      .def("entries", entries_of, nb::call_guard<WithoutGil>());
  nb::class_<StreamHandle>(module, "Stream")
      .def(nb::init<const JobHandle&, const DeviceHandle&, size_t, const Shard&, const Shard&,
                    const AssetLimits&>())
      .def("next", &StreamHandle::next)
      .def("close", &StreamHandle::close);
}

}  // namespace shadekiln
