#include "host/python/core/bindings.h"

namespace shadekiln {
namespace {

nb::ndarray<nb::array_api> as_dlpack(const Array& array) {
  if (array.device->is_gpu()) refuse_after_fork();
  const nb::capsule owner(new Array(array),
                          [](void* held) noexcept { delete static_cast<Array*>(held); });
  return {array.data.get(),
          array.shape.size(),
          array.shape.data(),
          owner,
          nullptr,
          dlpack_type(array.type),
          array.device->is_gpu() ? nb::device::cuda::value : nb::device::cpu::value,
          array.device->gpu_index()};
}

void download_into(const Array& array,
                   const nb::ndarray<nb::c_contig, nb::device::cpu>& destination) {
  refuse_after_fork();
  if (destination.nbytes() != array.bytes()) throw std::logic_error("the arrays differ in size");
  run_aside([&] { array.download(destination.data()); });
}

}  // namespace

nb::dlpack::dtype dlpack_type(ScalarType type) {
  const auto code =
      type >= ScalarType::kFloat16 ? nb::dlpack::dtype_code::Float : nb::dlpack::dtype_code::UInt;
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(8 * bytes_of(type)), 1};
}

void bind_arrays(nb::module_& module) {
  nb::class_<Array>(module, "Array")
      .def_ro("shape", &Array::shape)
      .def_prop_ro("dtype",
                   [](const Array& array) {
                     return fmt::format("{}{}",
                                        array.type >= ScalarType::kFloat16 ? "float" : "uint",
                                        8 * bytes_of(array.type));
                   })
      .def_prop_ro("device", [](const Array& array) { return array.device->id(); })
      .def_prop_ro("address",
                   [](const Array& array) { return reinterpret_cast<uintptr_t>(array.data.get()); })
      .def("as_dlpack", as_dlpack)
      .def("download_into", download_into);
}

}  // namespace shadekiln
