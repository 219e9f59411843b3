#include <unistd.h>

#include "host/python/core/bindings.h"

namespace shadekiln {
namespace {

constexpr const char* kForkAdvice =
    "this process was forked after its parent had used Shadekiln or CUDA, and neither survives a "
    "fork; "
    "start it with multiprocessing's 'spawn' or 'forkserver' method";

void raise(PyObject* type, const std::exception& error) {
  PyErr_SetObject(type, text_with_file_names(error.what()).ptr());
}

/// Adds a Python exception for `Error`. Later ones are tried first.
template <class Error>
nb::object bind_error(nb::module_& module, const char* name, nb::handle base, const char* doc) {
  auto type = nb::steal(PyErr_NewExceptionWithDoc(fmt::format("shadekiln._core.{}", name).c_str(),
                                                  doc, base.ptr(), nullptr));
  module.attr(name) = type;
  const auto translate = [](const std::exception_ptr& thrown, void* python_type) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      raise(static_cast<PyObject*>(python_type), error);
    }
  };
  nb::register_exception_translator(translate, type.inc_ref().ptr());
  return type;
}

void bind_errors(nb::module_& module) {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*unused*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const OutOfMemory& error) {
      raise(PyExc_MemoryError, error);
    } catch (const std::system_error& error) {
      raise(PyExc_OSError, error);
    }
  });
  const nb::object input_error = bind_error<InputError>(module, "InputError", PyExc_ValueError,
                                                        "Bad input, or a refused job.");
  bind_error<Busy>(module, "BusyError", input_error, "Another process is writing that shard.");
}

DeviceHandle open_for_python(const std::string& request) {
  refuse_after_fork();
  OpenedDevice opened = run_aside([&] { return open_device(request); });
  // That is CUDA's answer after a fork, where a quiet change to the CPU would not be wanted.
  if (opened.why_not_gpu.ends_with("initialization error") &&
      !nb::module_::import_("multiprocessing").attr("parent_process")().is_none())
    throw std::runtime_error(kForkAdvice);
  return {share(std::move(opened.device)), opened.needs_rebuild ? kRebuildAdvice : ""};
}

void bind_devices(nb::module_& module) {
  nb::class_<DeviceHandle>(module, "Device")
      .def_prop_ro("id", [](const DeviceHandle& device) { return device.shared->get().id(); })
      .def_ro("warning", &DeviceHandle::warning);
  module.attr("cores") = usable_resources().cores;
  module.def("refuse_after_fork", refuse_after_fork);
  module.def("open_device", open_for_python);
  module.def("list_devices", [](const std::string& request) {
    refuse_after_fork();
    return list_devices(request);
  });
}

}  // namespace

void refuse_after_fork() {
  static const pid_t first_user = getpid();
  if (getpid() != first_user) throw std::runtime_error(kForkAdvice);
}

nb::str text_with_file_names(const std::string& text) {
  return nb::steal<nb::str>(PyUnicode_DecodeFSDefaultAndSize(text.data(), std::ssize(text)));
}

}  // namespace shadekiln

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  // Another library's tensors may hold our arrays until the process ends.
  nanobind::set_leak_warnings(false);
  module.attr("version") = SHADEKILN_VERSION;
  shadekiln::bind_errors(module);
  shadekiln::bind_devices(module);
  shadekiln::bind_arrays(module);
  shadekiln::bind_jobs(module);
  shadekiln::bind_streams(module);
  shadekiln::bind_models(module);
  shadekiln::bind_datasets(module);
}
