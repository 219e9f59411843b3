#include "host/tools/dataset_difference.h"

#include <unordered_map>

namespace shadekiln {
namespace {

FloatImage image_of(const Json& entry, const std::string& name, const std::string& bytes) {
  FloatImage image = FloatImage::decode(entry["files"][name].get<std::string>(), bytes);
  if (entry.contains("scales") && entry["scales"].contains(name)) {
    for (double& value : image.values) value *= entry["scales"][name].get<double>() * UINT16_MAX;
  }
  return image;
}

}  // namespace

void DifferenceTotals::add(const std::string& key, ImageDifference difference) {
  differing += difference.max_error > 0 ? 1 : 0;
  summed_error += difference.mean_error;
  summed_square += square(difference.rmse);
  summed_ssim += difference.ssim;
  if (images++ > 0 && difference.max_error <= worst.max_error) return;
  worst_key = key;
  worst = std::move(difference);
}

Json DifferenceTotals::as_json() const {
  const auto count = static_cast<double>(images);
  const double rmse = std::sqrt(summed_square / count);
  return {{"images", images},
          {"differing", differing},
          {"max_error", worst.max_error},
          {"mean_error", summed_error / count},
          {"rmse", rmse},
          {"psnr", rmse > 0 ? Json(20 * std::log10(worst.range / rmse)) : Json()},
          {"ssim", summed_ssim / count},
          {"worst", worst_key}};
}

DatasetDifference DatasetDifference::between(DatasetReader& a, DatasetReader& b) {
  std::unordered_map<std::string, Manifests::Place> unmatched;
  b.manifests().for_each(
      [&](const Json& entry, Manifests::Place place) { unmatched[entry["key"]] = place; });
  DatasetDifference result;
  a.manifests().for_each([&](const Json& ours, Manifests::Place /*place*/) {
    const auto match = unmatched.extract(ours["key"].get<std::string>());
    if (!match) {
      ++result.only_in_one;
      return;
    }
    const Json theirs = b.manifests().at(match.mapped());
    // A sample's own copy of its entry is in tar files only.
    for (const auto& file : theirs.at("files").items())
      result.only_in_one += file.key() == "json" || ours.at("files").contains(file.key()) ? 0 : 1;
    for (const auto& [name, path] : ours.at("files").items()) {
      if (name == "json") continue;
      if (!theirs["files"].contains(name)) {
        ++result.only_in_one;
        continue;
      }
      const std::string first = a.read(ours, name);
      const std::string second = b.read(theirs, name);
      const std::string type = std::filesystem::path(path.get<std::string>()).extension();
      const bool same =
          first == second && ours.value("scales", Json()) == theirs.value("scales", Json());
      // What is not an image either differs or does not.
      result.outputs[name].add(match.key(),
                               same ? ImageDifference{}
                               : type == ".json" || type == ".mat" || name == "points"
                                   ? ImageDifference{1, 1, 1, 0}
                                   : ImageDifference::between(image_of(ours, name, first),
                                                              image_of(theirs, name, second)));
    }
  });
  result.only_in_one += unmatched.size();
  return result;
}

}  // namespace shadekiln
