// The values in tests/data/*_values.json, which come from outside the C++ code.
#pragma once

#include "host/base/files.h"
#include "host/base/json.h"
#include "kernels/math/vector.h"
#include "tests/support/fixtures.h"

namespace shadekiln {

struct ReferenceCase {
  std::string model;
  Json parameters;
  std::vector<Vec3d> lights;
  std::vector<Vec3d> views;
  std::vector<Vec3d> values;
  bool computed_in_f32;

  [[nodiscard]] std::vector<std::string> assignments() const {
    std::vector<std::string> result;
    for (const auto& item : parameters.items())
      result.push_back(item.key() + "=" + to_text(item.value()));
    return result;
  }
};

inline std::vector<ReferenceCase> reference_cases() {
  std::vector<ReferenceCase> cases;
  for (const fs::directory_entry& file : fs::directory_iterator("tests/data")) {
    if (!file.path().string().ends_with("_values.json")) continue;
    const Json document = Json::parse(read_file(file));
    for (const Json& entry : document["cases"]) {
      cases.push_back({entry["model"],
                       entry["params"],
                       {},
                       {},
                       {},
                       document.value("precision", "f64") == "f32"});
      for (const auto& row : entry["rows"].get<std::vector<std::array<double, 9>>>()) {
        cases.back().lights.emplace_back(row[0], row[1], row[2]);
        cases.back().views.emplace_back(row[3], row[4], row[5]);
        cases.back().values.emplace_back(row[6], row[7], row[8]);
      }
    }
  }
  return cases;
}

}  // namespace shadekiln
