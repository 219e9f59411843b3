#include <fmt/ranges.h>

#include "host/python/core/bindings.h"
#include "host/tools/reference_page.h"

namespace shadekiln {
namespace {

using AnyArray = nb::ndarray<nb::ro>;

ScalarType scalar_type(Precision precision) {
  return std::array{ScalarType::kFloat64, ScalarType::kFloat32,
                    ScalarType::kFloat16}[static_cast<size_t>(precision)];
}

NamedRows read_rows(const std::string& name, const AnyArray& array, const Device& device) {
  const std::span shape(array.shape_ptr(), array.ndim());
  if (shape.empty() || shape.size() > 2 || shape.back() != 3)
    throw InputError("{} has shape ({}); it needs (N, 3) or (3,)", name, fmt::join(shape, ", "));
  const auto* type = std::ranges::find(kPrecisions, array.dtype(), [](Precision precision) {
    return dlpack_type(scalar_type(precision));
  });
  if (type == kPrecisions.end())
    throw nb::type_error((name + " must be float16, float32 or float64").c_str());
  const bool on_host = array.device_type() == nb::device::cpu::value;
  if (!on_host && (!device.is_gpu() || array.device_id() != device.gpu_index()))
    throw InputError("{} is on cuda:{}, but the device is {}", name, array.device_id(),
                     device.id());
  const bool is_table = shape.size() == 2;
  return {name,
          {array.data(), *type, is_table ? array.shape(0) : 1, is_table ? array.stride(0) : 0,
           array.stride(shape.size() - 1)},
          on_host};
}

/// The values, or with `samples` the directions, the pdfs and the values.
std::vector<Array> run_on_arrays(const DeviceHandle& handle, const std::string& model,
                                 const std::vector<std::string>& parameters,
                                 const std::optional<std::string>& precision_name, bool samples,
                                 const AnyArray& first_array, const AnyArray& view_array) {
  refuse_after_fork();
  Device& device = handle.shared->get();
  const NamedRows first = read_rows(samples ? "u" : "the light", first_array, device);
  const NamedRows views = read_rows("the view", view_array, device);
  const auto type_or = [](const Rows& rows, const Rows& other) {
    return rows.count == 1 ? other.type : rows.type;
  };
  const Precision precision =
      precision_name ? static_cast<Precision>(
                           index_of_name("precision", *precision_name, names_in(kPrecisionNames)))
                     : std::min(type_or(first.rows, views.rows), type_or(views.rows, first.rows));
  std::atomic<bool> stop = false;
  ModelRows rows = run_interruptibly(stop, [&] {
    device.wait();  // For whichever stream is filling the arrays.
    AssetCache assets(device, {});
    return run_on_rows(device, set_up_model(model, parameters, assets), precision,
                       samples ? RowKind::kRandom : RowKind::kDirection, first, views, &stop);
  });
  const auto lend = [&](Buffer<char>& memory, const std::vector<size_t>& shape) {
    return handle.shared->lend(std::move(memory), shape, scalar_type(precision));
  };
  if (!samples) return {lend(rows.values, {rows.count, 3})};
  return {lend(rows.directions, {rows.count, 3}), lend(rows.pdfs, {rows.count}),
          lend(rows.values, {rows.count, 3})};
}

std::string describe_models(const std::vector<std::string>& names) {
  Json list = Json::array();
  for (const ModelEntry* model : models_named(names)) list.push_back(model_as_json(*model));
  return to_text(list);
}

std::string verify_named(const std::vector<std::string>& names, const DeviceHandle& device) {
  refuse_after_fork();
  std::atomic<bool> stop = false;
  return run_interruptibly(stop, [&] {
    return to_text(verify_models(models_named(names), device.shared->get(), true, &stop).json);
  });
}

}  // namespace

void bind_models(nb::module_& module) {
  module.def("run_model", run_on_arrays, nb::arg("device"), nb::arg("model"), nb::arg("parameters"),
             nb::arg("precision").none(), nb::arg("samples"), nb::arg("first"), nb::arg("views"));
  module.def("models", describe_models);
  module.def("verify", verify_named);
}

}  // namespace shadekiln
