#include "host/dataset/mend.h"

#include <unordered_map>

#include "host/dataset/frame_files.h"
#include "host/dataset/revision.h"
#include "host/dataset/tar_shards.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

struct TarState {
  uint64_t size = 0;
  std::vector<std::pair<uint64_t, uint64_t>> samples{};  ///< Those that are listed and there

  [[nodiscard]] uint64_t listed_end() const { return samples.empty() ? 0 : samples.back().second; }

  [[nodiscard]] bool has_gap() const {
    // A long name takes a header, a block for the name, and another header. A sample takes more.
    constexpr uint64_t kLongestHeader = 3 * kTarBlock;
    uint64_t end = 0;
    return std::ranges::any_of(samples, [&](const auto& sample) {
      return sample.first > std::exchange(end, sample.second) + kLongestHeader;
    });
  }
};

/// The line of the sample whose own entry is this member, if all its files are intact; or nothing.
std::string line_from_sample(const fs::path& folder, const std::string& tar,
                             const TarSample::Extent& own,
                             const std::unordered_map<std::string, TarSample::Extent>& members) {
  try {
    const std::string text = read_extent(folder / tar, own.offset, own.size);
    Json entry = parse_json(text);
    entry["files"]["json"] = own.name;
    entry["xxh3"]["json"] = checksum_of(text);
    TarSample sample;
    for (const auto& file : entry["files"].items()) {
      const auto member = members.find(file.value());
      if (member == members.end()) return "";
      sample.extents.push_back({file.key(), member->second.offset, member->second.size});
    }
    std::string line = to_text(entry);
    sample.add_place(tar, 0, line);
    const bool is_whole = own.name == entry.at("key").get<std::string>() + ".json" &&
                          padded_for_tar(own.offset + own.size) <= file_size(folder / tar) &&
                          FrameFiles(folder).are_intact(parse_json(line));
    return is_whole ? line + "\n" : "";
  } catch (const InputError&) {
    return "";
  } catch (const Json::exception&) {
    return "";
  }
}

class Mender {
 public:
  Mender(const Listing& listing, const Json& description, const Mending& mending)
      : listing_(listing), description_(description), mending_(mending) {
    if (uses_tars(description)) measure_tars();
  }

  void cut_torn_lines() const {
    for (const Listing::Manifest& shard : listing_.shards) {
      const fs::path file = shard.files.manifest();
      if (may_change(shard.files.suffix) && exists(file) && file_size(file) > shard.whole_bytes)
        resize_file(file, shard.whole_bytes);
    }
  }

  /// A tar file holds each frame's entry, so a lost line need not cost the frame.
  [[nodiscard]] bool list_strays() const {
    bool any = false;
    for (const auto& [name, parts] : own_tars_) {
      const TarState& tar = tars_.at(name);
      if (!tar.has_gap() && tar.size <= tar.listed_end() + kTarEnding) continue;
      std::unordered_map<std::string, TarSample::Extent> members;
      std::string lines;
      for (const TarSample::Extent& member : TarContents::of(listing_.folder / name).members) {
        members[member.name] = member;
        const auto next = std::ranges::upper_bound(tar.samples, member.offset, {},
                                                   &std::pair<uint64_t, uint64_t>::second);
        const bool is_listed = next != tar.samples.end() && next->first <= member.offset;
        if (!is_listed && std::ranges::count(member.name, '.') == 1)
          lines += line_from_sample(listing_.folder, name, member, members);
      }
      if (lines.empty()) continue;
      write_file(ShardFiles{listing_.folder, parts.suffix}.manifest(), lines,
                 OutputFile::Mode::kAppend);
      any = true;
    }
    return any;
  }

  [[nodiscard]] bool drop_the_rest() const {
    Revision revision{std::vector(listing_.frames.size(), Fate::kKeep)};
    for (const Listing::Manifest& shard : listing_.shards) {
      if (shard.damaged_lines > 0 && may_change(shard.files.suffix))
        revision.shards.insert(shard.files.suffix);
    }
    for (const ListedFrame& frame : listing_.frames) {
      if (is_unwanted(frame)) revision.fates[listing_.position_of(frame)] = Fate::kUnlist;
    }
    // Shards that are running read the others' entries of loose files by their offsets. The last to
    // finish sees to these.
    if (uses_tars(description_) || (mending_.running.empty() && !mending_.is_one_shard))
      drop_doubles(revision.fates);
    for (const auto& [name, parts] : own_tars_) {
      const TarState& tar = tars_.at(name);
      end_tar(listing_.folder / name, tar);
      if (tar.has_gap() || mending_.damaged_tars.contains(name)) revision.tars.insert(name);
    }
    if (revision.shards.empty() && revision.tars.empty() &&
        std::ranges::count(revision.fates, Fate::kUnlist) == 0)
      return false;
    Transaction transaction(listing_.folder);
    revise(listing_, description_, revision, transaction);
    transaction.commit();
    return true;
  }

 private:
  [[nodiscard]] bool may_change(const std::string& suffix) const {
    return mending_.is_one_shard ? suffix == listing_.shards.front().files.suffix
                                 : !mending_.running.contains(suffix);
  }

  void measure_tars() {
    own_tars_ = TarName::all_in(listing_.folder, split_names(description_));
    std::erase_if(own_tars_, [&](const auto& tar) { return !may_change(tar.second.suffix); });
    const auto measure = [&](const std::string& name) {
      const fs::path file = inside(listing_.folder, name);
      return &tars_.try_emplace(name, TarState{exists(file) ? file_size(file) : 0}).first->second;
    };
    for (const auto& [name, parts] : own_tars_) measure(name);
    std::ranges::transform(listing_.tars, std::back_inserter(listed_tars_), measure);
    for (const ListedFrame& frame : listing_.frames) {
      if (frame.tar != ListedFrame::kLoose && !is_cut_off(frame))
        listed_tars_[frame.tar]->samples.emplace_back(frame.tar_begin, frame.tar_end);
    }
    for (auto& [name, tar] : tars_) std::ranges::sort(tar.samples);
  }

  [[nodiscard]] bool is_cut_off(const ListedFrame& frame) const {
    return frame.tar < listed_tars_.size() && frame.tar_end > listed_tars_[frame.tar]->size;
  }

  [[nodiscard]] bool is_unwanted(const ListedFrame& frame) const {
    const std::string& suffix = listing_.suffix_of(frame);
    return (is_cut_off(frame) ||
            (!mending_.unwanted.empty() && mending_.unwanted.contains({suffix, frame.offset}))) &&
           may_change(suffix);
  }

  /// Of a frame's entries, the last whose files are intact stays, or else the last.
  void drop_doubles(std::vector<Fate>& fates) const {
    const std::vector<ListedFrame>& frames = listing_.frames;
    LineSource lines(listing_);
    for (size_t first = 0, end = 0; first < frames.size(); first = end) {
      while (end < frames.size() && frames[end].identity() == frames[first].identity()) ++end;
      if (end - first == 1) continue;
      std::vector<size_t> rivals;
      for (size_t i = end; i-- > first;) {
        if (fates[i] == Fate::kKeep && may_change(listing_.suffix_of(frames[i])))
          rivals.push_back(i);
      }
      const auto intact = std::ranges::find_if(rivals, [&](size_t i) {
        return FrameFiles(listing_.folder).are_intact(lines.entry(frames[i]));
      });
      for (const size_t i : rivals) {
        if (i != (intact != rivals.end() ? *intact : rivals.front())) fates[i] = Fate::kUnlist;
      }
    }
  }

  static void end_tar(const fs::path& file, const TarState& tar) {
    const uint64_t end = tar.listed_end();
    if (tar.samples.empty()) {
      fs::remove(file);
    } else if (tar.size != end + kTarEnding ||
               read_extent(file, end, kTarEnding) != std::string(kTarEnding, '\0')) {
      resize_file(file, end);
      resize_file(file, end + kTarEnding);
    }
  }

  const Listing& listing_;
  const Json& description_;
  const Mending& mending_;
  std::map<std::string, TarName> own_tars_;  ///< Those on the disk that it may change
  std::map<std::string, TarState> tars_;
  std::vector<TarState*> listed_tars_;  ///< As in the listing
};

}  // namespace

bool mend(const Listing& listing, const Json& description, const Mending& mending) {
  const Mender mender(listing, description, mending);
  mender.cut_torn_lines();
  if (!mender.list_strays()) return mender.drop_the_rest();
  const Listing longer = mending.is_one_shard
                             ? Listing::read(listing.shards.front().files, listing.has_sweeps)
                             : Listing::read(listing.folder, listing.has_sweeps);
  (void)Mender(longer, description, mending).drop_the_rest();
  return true;
}

}  // namespace shadekiln
