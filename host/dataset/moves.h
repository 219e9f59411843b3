// Finds the inputs that are gone, and whose contents are back under another name.
#pragma once

#include "host/dataset/input_audit.h"

namespace shadekiln {

/// Their new names. A file moves only within its own sweep or choice. `settled` are the names whose
/// frames show what they hold now.
std::map<InputVersion, std::string> find_moves(const InputAudit& audit,
                                               const std::set<InputVersion>& gone,
                                               const std::set<std::string>& settled);

}  // namespace shadekiln
