// A forked process has its parent's objects but not their threads or their GPU.
#pragma once

#include <unistd.h>

#include <memory>

namespace shadekiln {

/// Only the process that made it destroys it.
template <class T, class... Arguments>
std::shared_ptr<T> make_process_owned(Arguments&&... arguments) {
  return {new T(std::forward<Arguments>(arguments)...), [owner = getpid()](T* object) {
            if (getpid() == owner) delete object;
          }};
}

}  // namespace shadekiln
