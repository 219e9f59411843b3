#include "host/tools/gallery.h"

#include "host/base/base64.h"
#include "host/dataset/skipped_list.h"

namespace shadekiln {
namespace {

constexpr std::string_view kGalleryHead = R"(
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Shadekiln dataset</title>
<style>
body { font: 14px system-ui, sans-serif; margin: 1.5rem; background: #1d1f23; color: #ddd }
main { display: flex; flex-wrap: wrap; gap: 1rem }
figure { margin: 0; display: table }
figcaption { display: table-caption; caption-side: bottom; overflow-wrap: anywhere }
figure div { white-space: nowrap }
img { width: 192px; min-height: 48px; background: repeating-conic-gradient(#3a3d44 0 25%, #30333a 0 50%) 0 / 16px 16px }
small { display: block; color: #999 }
</style>
)";

std::string as_html(std::string_view text) {
  std::string html;
  for (const char c : text)
    html += std::string_view("<>&\"'").find(c) == std::string_view::npos
                ? std::string(1, c)
                : fmt::format("&#{};", int{c});
  return html;
}

std::string as_url(const std::string& path) {
  std::string url;
  for (const unsigned char c : path) {
    const bool plain =
        c < 128 && (std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_');
    url += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return url;
}

std::string figure_of(const DatasetReader& dataset, const Json& entry,
                      const std::filesystem::path& page_folder) {
  std::string html = "<figure><div>";
  for (const auto& [name, file] : entry.at("files").items()) {
    const std::string path = file;
    if (!path.ends_with(".png") && !path.ends_with(".jpg")) continue;
    const std::string source =
        entry.contains("tar")
            ? fmt::format("data:image/{};base64,{}", path.ends_with(".png") ? "png" : "jpeg",
                          encode_base64(dataset.read(entry, name)))
            : as_url(relative(dataset.container_of(entry, name), page_folder));
    html += fmt::format(R"(<img loading="lazy" src="{0}" alt="{1}" title="{1}">)", source,
                        as_html(name));
  }
  html += "</div><figcaption>" + as_html(entry["key"].get<std::string>());
  for (const auto& [path, value] : entry.at("parameters").items())
    html += fmt::format("<small>{}: {}</small>", as_html(path),
                        as_html(value.is_string() ? value.get<std::string>() : to_text(value)));
  if (entry.contains("split"))
    html += fmt::format("<small>split: {}</small>", as_html(entry["split"].get<std::string>()));
  return html + "</figcaption></figure>\n";
}

}  // namespace

std::string make_gallery(DatasetReader& dataset, const std::filesystem::path& page_folder,
                         size_t limit) {
  std::vector<std::pair<uint64_t, Manifests::Place>> frames;
  dataset.manifests().for_each([&](const Json& entry, Manifests::Place place) {
    frames.emplace_back(entry.at("index"), place);
  });
  std::ranges::stable_sort(frames, {}, [](const auto& frame) { return frame.first; });
  const size_t shown = min(frames.size(), limit);

  std::string html =
      fmt::format("{}{}<h1>{}</h1>\n<p>{} of {} frames</p>\n<main>\n", kGalleryStart, kGalleryHead,
                  as_html(canonical(dataset.folder()).filename().string()), shown, frames.size());
  for (size_t i = 0; i < shown; ++i)
    html += figure_of(dataset, dataset.manifests().at(frames[i * frames.size() / shown].second),
                      page_folder);
  html += "</main>\n";

  std::string skipped;
  for (const auto& [path, asset] : read_skipped(dataset.folder()))
    skipped += "<li>" + as_html(asset.reason) + "</li>\n";
  return skipped.empty() ? html : html + "<h2>Skipped assets</h2>\n<ul>\n" + skipped + "</ul>\n";
}

}  // namespace shadekiln
