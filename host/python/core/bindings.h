// What the parts of shadekiln._core share. _core.pyi describes that module.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <future>

#include "host/include/shadekiln.h"

namespace shadekiln {

namespace nb = nanobind;

void bind_arrays(nb::module_& module);
void bind_datasets(nb::module_& module);
void bind_jobs(nb::module_& module);
void bind_models(nb::module_& module);
void bind_streams(nb::module_& module);

/// Throws in a process that was forked after a device had been used.
void refuse_after_fork();

/// File names need not be UTF-8.
nb::str text_with_file_names(const std::string& text);

nb::dlpack::dtype dlpack_type(ScalarType type);

/// Python ends a daemon thread that asks for the GIL during shutdown by unwinding its stack, which
/// from a destructor would abort the process. Such a thread waits here for the end instead.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  ~WithoutGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) pause();
    }
  }

 private:
  PyThreadState* state_;
};

/// Without the GIL, until `is_done(patience)`. Throws what a signal's handler raises.
template <class IsDone>
void wait_interruptibly(const IsDone& is_done) {
  const auto ask = [&] {
    const WithoutGil release;
    return is_done(std::chrono::milliseconds(50));
  };
  while (!ask()) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
}

/// Sets `stop` on Ctrl-C. On a thread of its own, the work also leaves the caller's current CUDA
/// device as it was.
template <class Work>
auto run_interruptibly(std::atomic<bool>& stop, const Work& work) {
  auto result = std::async(std::launch::async, work);
  try {
    wait_interruptibly(
        [&](auto patience) { return result.wait_for(patience) == std::future_status::ready; });
  } catch (const nb::python_error&) {
    stop = true;
    const WithoutGil release;
    result.wait();
    throw;
  }
  return result.get();
}

/// For work that is short.
template <class Work>
auto run_aside(const Work& work) {
  std::atomic<bool> unheeded = false;
  return run_interruptibly(unheeded, work);
}

/// Python's handle on a device.
struct DeviceHandle {
  std::shared_ptr<SharedDevice> shared;
  std::string warning;  ///< To be given at each use, if there is one
};

/// And on a job.
struct JobHandle {
  std::shared_ptr<const Job> job;
};

}  // namespace shadekiln
