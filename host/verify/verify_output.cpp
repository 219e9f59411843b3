#include "host/verify/verify_output.h"

#include "host/verify/ggx_study.h"

namespace shadekiln {
namespace {

std::string against(const Accuracy& row) {
  return fmt::format("cpu {}",
                     name_of(row.against_same_precision ? row.precision : Precision::kF64));
}

std::string accuracy_as_text(const Accuracy& row) {
  const auto spread = [](const Percentiles& p) {
    return fmt::format("median {:.2g}, 99% {:.2g}, 99.9% {:.2g}, max {:.2g}", p.median, p.p99,
                       p.p999, p.max);
  };
  const auto triple = [](const Vec3d& v) { return fmt::format("{} {} {}", v.x, v.y, v.z); };
  return fmt::format(
      "  {:<6}{} {} against {}: {} of {} values out of tolerance ({} ULPs), {} NaN, {} infinite\n"
      "          ULPs: {}\n          relative: {}\n          worst: {}\n          gives {} for "
      "{}\n",
      row.passed() ? "ok" : "FAIL", row.device, name_of(row.precision), against(row), row.failures,
      row.values, row.tolerance_ulps, row.nans, row.infinities, spread(row.ulps),
      spread(row.relative), row.worst_command, triple(row.worst_result),
      triple(row.worst_reference));
}

std::string law_as_text(const LawResult& law) {
  return fmt::format("  {:<6}{}{}{}: {:.3g} ({}; limit {:g}){}\n",
                     law.holds()   ? "ok"
                     : law.claimed ? "FAIL"
                                   : "note",
                     law.law, law.as_published ? ", as published" : "",
                     law.claimed ? "" : ", not claimed", law.deviation, law.measure, law.tolerance,
                     law.holds() ? "" : "\n          at " + law.where);
}

std::string summary_line(const ModelVerdict& verdict) {
  std::string line = fmt::format("{:<6}{:<19}99% of errors within",
                                 verdict.passed() ? "ok" : "FAIL", verdict.model->info.name);
  for (const Precision precision : {Precision::kF32, Precision::kF16}) {
    double worst = 0;
    for (const Accuracy& row : verdict.accuracy) {
      if (row.precision == precision && !row.against_same_precision)
        worst = max(worst, row.ulps.p99);
    }
    line += fmt::format(" {:4.0f} ULPs in {};", std::ceil(worst), name_of(precision));
  }
  for (const LawResult& law : verdict.laws) {
    if (!law.holds() && !law.as_published)
      line += fmt::format(" {} off by {:.3g};", law.law, law.deviation);
  }
  line.back() = '\n';
  return line;
}

Json percentiles_as_json(const Percentiles& p) {
  return {{"median", p.median}, {"p99", p.p99}, {"p99.9", p.p999}, {"max", p.max}};
}

Json accuracy_as_json(const Accuracy& row) {
  const auto triple = [](const Vec3d& v) { return Json{v.x, v.y, v.z}; };
  return {{"device", row.device},
          {"precision", name_of(row.precision)},
          {"against", against(row)},
          {"passed", row.passed()},
          {"values", row.values},
          {"tolerance_ulps", row.tolerance_ulps},
          {"out_of_tolerance", row.failures},
          {"nan", row.nans},
          {"infinite", row.infinities},
          {"ulps", percentiles_as_json(row.ulps)},
          {"relative", percentiles_as_json(row.relative)},
          {"worst",
           {{"command", row.worst_command},
            {"result", triple(row.worst_result)},
            {"reference", triple(row.worst_reference)}}}};
}

}  // namespace

std::string verdict_as_text(const ModelVerdict& verdict, bool everything) {
  std::string text = summary_line(verdict);
  for (const Accuracy& row : verdict.accuracy) {
    if (everything || !row.passed()) text += accuracy_as_text(row);
  }
  for (const LawResult& law : verdict.laws) {
    if (everything || !law.passed()) text += law_as_text(law);
  }
  for (const ImageAgreement& image : verdict.images) {
    if (!everything && image.passed()) continue;
    text +=
        fmt::format("  {:<6}image in {}", image.passed() ? "ok" : "FAIL", name_of(image.precision));
    text += image.share_of_noise
                ? fmt::format(", with bounces: differs from the CPU's by {:.1f}% of its noise\n",
                              100 * *image.share_of_noise)
                : fmt::format(": {:.3f}% of pixels within 1/255 of the CPU's\n",
                              100 * image.share_within_one_step);
  }
  return text;
}

Json verdict_as_json(const ModelVerdict& verdict) {
  Json json{{"name", verdict.model->info.name},
            {"passed", verdict.passed()},
            {"accuracy", Json::array()},
            {"laws", Json::array()},
            {"images", Json::array()}};
  for (const Accuracy& row : verdict.accuracy) json["accuracy"].push_back(accuracy_as_json(row));
  for (const LawResult& law : verdict.laws) {
    json["laws"].push_back({{"law", law.law},
                            {"as_published", law.as_published},
                            {"claimed", law.claimed},
                            {"holds", law.holds()},
                            {"passed", law.passed()},
                            {"deviation", law.deviation},
                            {"tolerance", law.tolerance},
                            {"measure", law.measure},
                            {"where", law.where}});
  }
  for (const ImageAgreement& image : verdict.images) {
    json["images"].push_back({{"precision", name_of(image.precision)},
                              {"passed", image.passed()},
                              {"share_within_one_step", image.share_within_one_step}});
    if (image.share_of_noise) json["images"].back()["share_of_noise"] = *image.share_of_noise;
  }
  return json;
}

Json albedo_curves(const ModelEntry& model, Device& device) {
  ModelUnderTest tested(model, device);
  ModelArguments published = model.typical_arguments();
  const std::optional<int> flag = model.find_slot("as_published");
  if (flag) published.slots[*flag] = Vec3d(1);
  Json curves;
  for (const double cosine : {0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 1.0}) {
    curves["cosine"].push_back(cosine);
    curves["corrected"].push_back(
        mean(directional_albedo(tested, model.typical_arguments(), cosine)));
    if (flag) curves["as_published"].push_back(mean(directional_albedo(tested, published, cosine)));
  }
  return curves;
}

Json ggx_study(Device& device) {
  constexpr int kSteps = 60;
  ModelRunner runner(device);
  Json study{{"device", device.id()}};
  for (int step = 0; step <= kSteps; ++step) {
    const double alpha = std::pow(1000.0, static_cast<double>(step - kSteps) / kSteps);
    study["alpha"].push_back(alpha);
    for (size_t form = 0; form < kGgxFormNames.size(); ++form) {
      const GgxFormResult result =
          measure_ggx_form(runner, static_cast<GgxForm>(form), Precision::kF16, alpha);
      Json& curves = study["forms"][std::string(kGgxFormNames[form])];
      curves["error"].push_back(result.error);
      curves["projected_area"].push_back(result.projected_area);
    }
  }
  return study;
}

}  // namespace shadekiln
