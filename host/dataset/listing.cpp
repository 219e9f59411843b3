#include "host/dataset/listing.h"

#include <fcntl.h>
#include <simdjson.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include "host/dataset/tar_sample.h"

namespace shadekiln {
namespace {

namespace dom = simdjson::dom;

template <class Type>
Type field_or(const dom::object& entry, const char* key, Type fallback) {
  Type value;
  return entry[key].get(value) == simdjson::SUCCESS ? value : fallback;
}

/// Every string with an extension is a file's name, but for a class or something in memory.
void add_named_files(std::string_view key, const dom::element& value, Origin& origin) {
  if (value.is_object()) {
    for (const dom::key_value_pair& part : dom::object(value))
      add_named_files(part.key, part.value, origin);
  } else if (value.is_array()) {
    for (const dom::element& item : dom::array(value)) add_named_files(key, item, origin);
  } else if (value.is_string() && !key.ends_with("category")) {
    const std::filesystem::path file{std::string_view(value)};
    if (file.has_extension() && file.extension() != ".array") origin.inputs.emplace_back(file, "");
  }
}

Origin origin_of(const dom::object& entry) {
  Origin origin;
  dom::object inputs;
  origin.is_recorded = entry["inputs"].get(inputs) == simdjson::SUCCESS;
  if (origin.is_recorded) {
    for (const dom::key_value_pair& input : inputs)
      origin.inputs.emplace_back(unescape_file_name(input.key), std::string_view(input.value));
  } else {
    add_named_files("", entry["parameters"], origin);
    std::ranges::sort(origin.inputs);
    origin.inputs.erase(std::ranges::unique(origin.inputs).begin(), origin.inputs.end());
  }
  if (const auto look = field_or<int64_t>(entry, "look", -1); look >= 0) origin.look = look;
  origin.is_outdated = field_or(entry, "outdated", false);
  if (dom::array obstacle;
      origin.is_outdated && entry["obstacle"].get(obstacle) == simdjson::SUCCESS)
    origin.obstacle.emplace(unescape_file_name(obstacle.at(0)), std::string_view(obstacle.at(1)));
  return origin;
}

/// The lines that begin in one stretch of a manifest. Its frames count its own origins and tars.
struct Stretch {
  uint32_t shard;
  uint64_t begin;
  uint64_t end;
  std::vector<ListedFrame> frames{};
  std::vector<Origin> origins{};
  std::vector<std::string> tars{};
  uint64_t whole_bytes = 0;
  uint64_t damaged_lines = 0;

  void read(const std::filesystem::path& file, bool has_sweeps) {
    std::ifstream stream(file);
    if (!stream) throw InputError("cannot read {}: {}", file.string(), std::strerror(errno));
    std::string line;
    uint64_t offset = begin;
    if (begin > 0) {
      std::getline(stream.seekg(static_cast<std::streamoff>(begin - 1)), line);
      offset += line.size();
    }
    dom::parser parser;
    while (offset < end && std::getline(stream, line) && !stream.eof()) {
      try {
        add(parser.parse(line), offset, line.size(), has_sweeps);
      } catch (const simdjson::simdjson_error&) {
        ++damaged_lines;
      }
      whole_bytes = offset += line.size() + 1;
    }
    if (stream.bad()) throw InputError("cannot read {}: {}", file.string(), std::strerror(errno));
  }

  void add(const dom::object& entry, uint64_t offset, size_t size, bool has_sweeps) {
    const auto repeat = field_or<uint64_t>(entry, "repeat", 0);
    ListedFrame frame{FrameKeys::hash_in(entry["key"], repeat, has_sweeps),
                      entry["view"],
                      repeat,
                      entry["index"],
                      offset,
                      static_cast<uint32_t>(size),
                      shard,
                      0,
                      ListedFrame::kLoose,
                      UINT64_MAX,
                      0};
    for (const dom::key_value_pair& file : dom::object(entry["files"]))
      (void)std::string_view(file.value);
    if (const auto tar = field_or<std::string_view>(entry, "tar", ""); !tar.empty()) {
      for (const dom::key_value_pair& extent : dom::object(entry["extents"])) {
        const uint64_t start = extent.value.at(0);
        frame.tar_begin = min(frame.tar_begin, start);
        frame.tar_end = max(frame.tar_end, padded_for_tar(start + uint64_t(extent.value.at(1))));
      }
      if (tars.empty() || tars.back() != tar) tars.emplace_back(tar);
      frame.tar = tars.size() - 1;
    }
    Origin origin = origin_of(entry);
    if (origins.empty() || origins.back() != origin) origins.push_back(std::move(origin));
    frame.origin = origins.size() - 1;
    frames.push_back(frame);
  }
};

Listing read_shards(const std::filesystem::path& folder, const std::vector<ShardFiles>& shards,
                    bool has_sweeps) {
  constexpr uint64_t kStretchBytes = 8U << 20U;
  Listing listing{folder, has_sweeps};
  std::vector<Stretch> stretches;
  for (const ShardFiles& shard : shards) {
    const uint64_t size = exists(shard.manifest()) ? file_size(shard.manifest()) : 0;
    for (uint64_t begin = 0; begin < size; begin += kStretchBytes)
      stretches.push_back(
          {static_cast<uint32_t>(listing.shards.size()), begin, begin + kStretchBytes});
    listing.shards.push_back({shard});
  }
  tbb::parallel_for(size_t{0}, stretches.size(), [&](size_t i) {
    stretches[i].read(shards[stretches[i].shard].manifest(), has_sweeps);
  });

  size_t frame_count = 0;
  for (const Stretch& stretch : stretches) frame_count += stretch.frames.size();
  listing.frames.reserve(frame_count);
  std::map<std::string, uint32_t> tar_numbers;
  for (Stretch& stretch : stretches) {
    Listing::Manifest& manifest = listing.shards[stretch.shard];
    manifest.whole_bytes = max(manifest.whole_bytes, stretch.whole_bytes);
    manifest.damaged_lines += stretch.damaged_lines;
    std::vector<uint32_t> numbers;
    for (const std::string& tar : stretch.tars) {
      const auto [known, added] = tar_numbers.try_emplace(tar, listing.tars.size());
      if (added) listing.tars.push_back(tar);
      numbers.push_back(known->second);
    }
    for (ListedFrame& frame : std::exchange(stretch.frames, {})) {
      frame.origin += listing.origins.size();
      if (frame.tar != ListedFrame::kLoose) frame.tar = numbers[frame.tar];
      listing.frames.push_back(frame);
    }
    std::ranges::move(stretch.origins, std::back_inserter(listing.origins));
  }
  tbb::parallel_sort(listing.frames, [](const ListedFrame& a, const ListedFrame& b) {
    return std::tie(a.variant, a.view, a.shard, a.offset) <
           std::tie(b.variant, b.view, b.shard, b.offset);
  });
  return listing;
}

}  // namespace

Listing Listing::read(const std::filesystem::path& folder, bool has_sweeps) {
  return read_shards(
      folder, exists(folder) ? ShardFiles::all_in(folder) : std::vector<ShardFiles>(), has_sweeps);
}

Listing Listing::read(const ShardFiles& shard, bool has_sweeps) {
  return read_shards(shard.folder, {shard}, has_sweeps);
}

std::span<const ListedFrame> Listing::find(uint64_t variant, uint64_t first, uint64_t end) const {
  const auto at = [&](uint64_t view) {
    return std::ranges::lower_bound(frames, std::pair(variant, view), {}, &ListedFrame::identity);
  };
  return {at(first), at(end)};
}

const std::string& LineSource::line(const ListedFrame& frame) {
  const ShardFiles& shard = listing_.shards[frame.shard].files;
  if (std::exchange(open_shard_, frame.shard) != frame.shard)
    file_ = Descriptor(open(shard.manifest().c_str(), O_RDONLY | O_CLOEXEC));
  line_.reserve(frame.size + 1 + simdjson::SIMDJSON_PADDING);
  line_.resize(frame.size + 1);
  if (pread(file_.get(), line_.data(), line_.size(), static_cast<off_t>(frame.offset)) !=
          std::ssize(line_) ||
      line_.find('\n') != frame.size)
    throw InputError("{} has changed since it was opened", shard.manifest().string());
  line_.pop_back();
  return line_;
}

void visit_in_parallel(const Listing& listing, std::span<const ListedFrame> frames,
                       const std::function<void(const ListedFrame&, LineSource&)>& visit) {
  constexpr size_t kLeastFrames = 32;
  tbb::parallel_for(tbb::blocked_range<size_t>(0, frames.size(), kLeastFrames),
                    [&](const tbb::blocked_range<size_t>& range) {
                      LineSource lines(listing);
                      for (size_t i = range.begin(); i < range.end(); ++i) visit(frames[i], lines);
                    });
}

}  // namespace shadekiln
