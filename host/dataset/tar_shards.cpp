#include "host/dataset/tar_shards.h"

#include "host/base/text.h"

namespace shadekiln {
namespace {

constexpr uint64_t kMaxTarBytes = 1'000'000'000;
constexpr uint64_t kMaxTarSamples = 10'000;

}  // namespace

std::string TarName::text() const {
  return fmt::format("frames{}{}{}-{:06}.tar", split.empty() ? "" : "-", split, suffix, number);
}

std::optional<TarName> TarName::parse(const std::string& name,
                                      const std::vector<std::string>& splits) {
  // Its numbers are counted from the end, since a split's name can hold any.
  std::vector<uint64_t> numbers;
  const std::string stem = std::filesystem::path(name).stem();
  for (std::string_view rest = stem; rest.rfind('-') != std::string_view::npos;
       rest = rest.substr(0, rest.rfind('-')))
    numbers.push_back(parse_integer(rest.substr(rest.rfind('-') + 1)).value_or(0));
  numbers.resize(4);
  for (const std::string& suffix : {shard_suffix({numbers[3], numbers[1]}), std::string()}) {
    for (size_t i = 0; i <= splits.size(); ++i) {
      TarName found{i < splits.size() ? splits[i] : "", suffix, numbers[0]};
      if (found.text() == name) return found;
    }
  }
  return std::nullopt;
}

std::map<std::string, TarName> TarName::all_in(const std::filesystem::path& folder,
                                               const std::vector<std::string>& splits) {
  std::map<std::string, TarName> tars;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    const std::string name = entry.path().filename();
    if (!name.ends_with(".tar")) continue;
    if (const std::optional<TarName> tar = parse(name, splits)) tars.emplace(name, *tar);
  }
  return tars;
}

TarShards::TarShards(ShardFiles shard, const Listing& listing,
                     const std::vector<std::string>& splits)
    : shard_(std::move(shard)) {
  std::vector<std::optional<TarName>> names;
  for (const std::string& tar : listing.tars) names.push_back(TarName::parse(tar, splits));
  for (const ListedFrame& frame : listing.frames) {
    if (frame.tar == ListedFrame::kLoose) continue;
    const std::optional<TarName>& name = names[frame.tar];
    if (!name || name->suffix != shard_.suffix) continue;
    Series& series = series_[name->split];
    if (name->number > series.number) series = {name->number};
    if (name->number < series.number) continue;
    series.size = max(series.size, frame.tar_end);
    ++series.samples;
  }
}

void TarShards::append(const std::string& split, const TarSample& sample, std::string& entry) {
  Series& series = series_[split];
  if (series.samples > 0 &&
      (series.samples >= kMaxTarSamples || series.size + sample.size > kMaxTarBytes)) {
    series.close();
    series = {series.number + 1};
  }
  if (!series.file) {
    series.name = TarName{split, shard_.suffix, series.number}.text();
    series.file.emplace(shard_.folder / series.name, OutputFile::Mode::kAppend);
    resize_file(shard_.folder / series.name, series.size);
  }
  for (const FileBytes& piece : sample.pieces) series.unwritten.push_back(view_of(piece));
  sample.add_place(series.name, series.size, entry);
  series.size += sample.size;
  ++series.samples;
}

void TarShards::flush() {
  for (auto& [split, series] : series_) {
    if (series.file && !series.unwritten.empty())
      series.file->write(std::exchange(series.unwritten, {}));
  }
}

void TarShards::close() {
  for (auto& [split, series] : series_) series.close();
}

void TarShards::Series::close() {
  if (!file) return;
  const std::string ending(kTarEnding, '\0');
  unwritten.push_back(ending);
  file->write(std::exchange(unwritten, {}));
  file->close();
  file.reset();
}

}  // namespace shadekiln
