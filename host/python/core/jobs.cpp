#include "host/python/core/bindings.h"

namespace shadekiln {
namespace {

template <class Scalar, int Columns>
using Table2d = nb::ndarray<const Scalar, nb::shape<-1, Columns>, nb::c_contig, nb::device::cpu>;

template <class Row, class Table>
std::span<const Row> rows_of(const Table& table) {
  return {reinterpret_cast<const Row*>(table.data()), table.shape(0)};
}

std::string add_mesh(JobContext& context, const Table2d<double, 3>& vertices,
                     const Table2d<int64_t, 3>& faces, const Table2d<double, 3>& normals,
                     const Table2d<double, 2>& uvs, const Table2d<double, 3>& colors) {
  const WithoutGil release;
  return give_mesh({rows_of<Vec3d>(vertices), rows_of<Vec3<int64_t>>(faces),
                    rows_of<Vec3d>(normals), rows_of<Vec2d>(uvs), rows_of<Vec3d>(colors)},
                   context.files);
}

template <class Channel>
std::string add_image(
    JobContext& context,
    const nb::ndarray<const Channel, nb::shape<-1, -1, 4>, nb::c_contig, nb::device::cpu>& texels) {
  const WithoutGil release;
  const Vec2i size = glm::min(Vec2<size_t>(texels.shape(1), texels.shape(0)), size_t{INT32_MAX});
  return give_image({size,
                     static_cast<TexelType>(sizeof(Channel) / 2),
                     {reinterpret_cast<const char*>(texels.data()), texels.nbytes()}},
                    context.files);
}

/// `keys` is JSON. If it is empty, `path` is the job, and else where its files are.
JobHandle make_job(const std::filesystem::path& path, const std::string& keys,
                   const JobOverrides& overrides, const JobContext& context,
                   const std::optional<std::string>& format) {
  return run_aside([&] {
    Job job = keys.empty() ? load_job(path, overrides, context)
                           : job_from_json(parse_json(keys), path, overrides, context);
    if (format) Layout::named(*format)->adapt(job);
    return JobHandle{std::make_shared<const Job>(std::move(job))};
  });
}

}  // namespace

void bind_jobs(nb::module_& module) {
  using Word = std::optional<std::string>;
  nb::class_<JobOverrides>(module, "Overrides")
      .def(nb::init<Word, Word, Word, std::vector<std::string>>(), nb::arg("views").none(),
           nb::arg("size").none(), nb::arg("model").none(), nb::arg("assignments"));
  nb::class_<JobContext>(module, "Context")
      .def(nb::init<>())
      .def_rw("allows_endless", &JobContext::allows_endless)
      .def_rw("first_repeat", &JobContext::first_repeat)
      .def_rw("output", &JobContext::output)
      .def("add_mesh", add_mesh)
      .def("add_image", add_image<uint8_t>)
      .def("add_image", add_image<uint16_t>)
      .def("add_image", add_image<float>);
  nb::class_<AssetLimits>(module, "AssetLimits")
      .def(nb::init<>())
      .def_rw("seconds", &AssetLimits::seconds)
      .def_rw("mebibytes", &AssetLimits::mebibytes)
      .def_rw("allow_outside_files", &AssetLimits::allow_outside_files)
      .def_rw("workers", &AssetLimits::workers);
  nb::class_<Shard>(module, "Shard").def(nb::new_(&Shard::parse), nb::arg("text"));
  nb::class_<JobHandle>(module, "Job")
      .def_prop_ro("is_endless", [](const JobHandle& handle) { return handle.job->is_endless(); })
      .def_prop_ro("asset_count",
                   [](const JobHandle& handle) { return swept_asset_count(*handle.job); })
      .def("frame_count", [](const JobHandle& handle, const Shard& shard) {
        return Selection::of(*handle.job, shard).frame_count;
      });
  module.def("make_job", make_job, nb::arg("path"), nb::arg("keys"), nb::arg("overrides"),
             nb::arg("context"), nb::arg("format").none());
}

}  // namespace shadekiln
