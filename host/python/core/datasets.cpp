#include "host/base/process_owned.h"
#include "host/python/core/bindings.h"

namespace shadekiln {
namespace {

void print_warning(const std::string& message) { say("warning: {}\n", message); }

void bind_dataset_options(nb::module_& module) {
  nb::class_<DatasetOptions>(module, "DatasetOptions")
      .def(nb::init<>())
      .def_rw("layout", &DatasetOptions::layout)
      .def_rw("allow_device_change", &DatasetOptions::allow_device_change)
      .def_rw("update", &DatasetOptions::update)
      .def_rw("allow_build_change", &DatasetOptions::allow_build_change);
}

/// Returns how many assets the dataset's shards have skipped.
size_t finish_for_python(const std::filesystem::path& folder, const JobHandle& job,
                         const DatasetOptions& options, const AssetLimits& limits) {
  finish_dataset(folder, *job.job, options, {.warn = print_warning, .limits = limits});
  return read_skipped(folder).size();
}

class WriterHandle {
 public:
  WriterHandle(const std::filesystem::path& folder, JobHandle job, DeviceHandle device,
               const DatasetOptions& options, const AssetLimits& limits)
      : job_(std::move(job)), device_(std::move(device)), pooling_(*device_.shared) {
    renderer_ = run_aside([&] {
      return make_process_owned<DatasetRenderer>(
          folder, *job_.job, std::array{&device_.shared->get()}, options,
          RenderOptions{.warn = print_warning, .limits = limits, .stop = &stop_});
    });
  }

  uint64_t render(const Shard& shard) {
    refuse_after_fork();
    return run_interruptibly(stop_, [&] { return renderer_->render(shard).rendered; });
  }

 private:
  JobHandle job_;
  DeviceHandle device_;
  SharedDevice::Pooling pooling_;
  std::atomic<bool> stop_ = false;
  std::shared_ptr<DatasetRenderer> renderer_;
};

nb::bytes read_frame_file(const FrameList& frames, const std::string& entry,
                          const std::string& name) {
  std::string bytes;
  {
    const WithoutGil release;
    bytes = frames.read(parse_json(entry), name);
  }
  return nb::bytes(bytes.data(), bytes.size());
}

/// H × W × 4
nb::ndarray<nb::numpy> decode_rgba(const std::string& name, const nb::bytes& encoded) {
  const std::string bytes(encoded.c_str(), encoded.size());
  auto image = std::make_unique<Image>();
  {
    const WithoutGil release;
    *image = decode_image(name, bytes);
  }
  Image& held = *image;
  const nb::capsule owner(image.release(),
                          [](void* data) noexcept { delete static_cast<Image*>(data); });
  constexpr std::array kTypes{ScalarType::kUint8, ScalarType::kUint16, ScalarType::kFloat32};
  const Vec2<size_t> size = held.size;
  return {held.bytes.data(),
          {size.y, size.x, 4},
          owner,
          {},
          dlpack_type(kTypes[static_cast<size_t>(held.type)])};
}

}  // namespace

void bind_datasets(nb::module_& module) {
  const nb::call_guard<WithoutGil> without_gil;
  bind_dataset_options(module);
  nb::class_<WriterHandle>(module, "Writer")
      .def(nb::init<const std::filesystem::path&, JobHandle, DeviceHandle, const DatasetOptions&,
                    const AssetLimits&>())
      .def("render", &WriterHandle::render);
  module.def("finish_dataset", finish_for_python, without_gil);
  nb::class_<FrameList>(module, "FrameList")
      .def(nb::init<const std::filesystem::path&, const std::optional<std::string>&>(),
           nb::arg("folder"), nb::arg("split").none(), without_gil)
      .def("__len__", &FrameList::size)
      .def("description", [](const FrameList& frames) { return to_text(frames.description()); })
      .def(
          "entry",
          [](const FrameList& frames, size_t position) { return to_text(frames.entry(position)); },
          without_gil)
      .def("read", read_frame_file);
  module.def("decode_rgba", decode_rgba);
  std::map<std::string, int> channels;
  for (const OutputInfo& output : kOutputs) channels[std::string(output.name)] = output.channels;
  module.attr("channels") = channels;
}

}  // namespace shadekiln
