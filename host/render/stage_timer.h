// Charges the work on a queue to the stages of a profile.
#pragma once

#include "host/base/profile.h"
#include "host/device/device.h"

namespace shadekiln {

struct StageTimer {
  Profile* profile;  ///< Or null
  Queue* queue;
  bool is_queued;  ///< The work runs later, on a GPU.

  template <class Enqueue>
  void operator()(Stage stage, const Enqueue& enqueue) const {
    const bool notes_later = profile != nullptr && is_queued;
    const Profile::Scope scope(notes_later ? nullptr : profile, stage);
    if (notes_later) queue->then([to = profile, stage] { to->enter(stage); });
    enqueue();
    if (notes_later) queue->then([to = profile, stage] { to->leave(stage); });
  }
};

}  // namespace shadekiln
