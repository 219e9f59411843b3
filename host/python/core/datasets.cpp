#include "host/base/process_owned.h"
#include "host/python/core/bindings.h"

namespace shadekiln {
namespace {

class WriterHandle {
 public:
  WriterHandle(const std::filesystem::path& folder, JobHandle job, DeviceHandle device,
               const std::string& format, bool allow_device_change, const AssetLimits& limits)
      : job_(std::move(job)), device_(std::move(device)), pooling_(*device_.shared) {
    const auto warn = [](const std::string& message) {
      fmt::print(stderr, "warning: {}\n", message);
    };
    renderer_ = run_aside([&] {
      return make_process_owned<DatasetRenderer>(
          folder, *job_.job, std::array{&device_.shared->get()},
          DatasetOptions{.layout = format, .allow_device_change = allow_device_change},
          RenderOptions{.warn = warn, .limits = limits, .stop = &stop_});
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
    bytes = frames.read(Json::parse(entry), name);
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
  nb::class_<WriterHandle>(module, "Writer")
      .def(nb::init<const std::filesystem::path&, JobHandle, DeviceHandle, const std::string&, bool,
                    const AssetLimits&>())
      .def("render", &WriterHandle::render);
  module.def("write_indexes", write_indexes, without_gil);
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
