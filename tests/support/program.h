// Runs the shadekiln program as a user does.
#pragma once

#include "host/base/json.h"
#include "tests/support/fixtures.h"

namespace shadekiln {

struct Outcome {
  int status;
  std::string out;
  std::string err;

  [[nodiscard]] Json json() const { return Json::parse(out); }
};

class ProgramTest : public ScratchTest {
 protected:
  /// `arguments` go through the shell, in the scratch folder, after `prefix`.
  Outcome shadekiln(const std::string& arguments, const std::string& prefix = "");
  std::vector<Json> manifest(const std::string& dataset);
};

}  // namespace shadekiln
