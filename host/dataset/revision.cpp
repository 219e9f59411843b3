#include "host/dataset/revision.h"

#include <tbb/parallel_for.h>

#include "host/dataset/frame_files.h"
#include "host/dataset/tar_shards.h"

namespace shadekiln {
namespace {

using FramesInOrder = std::vector<const ListedFrame*>;

/// By the suffixes of their shards, in the order of their lines.
std::map<std::string, FramesInOrder> frames_by_shard(const Listing& listing,
                                                     const std::set<std::string>& wanted) {
  std::map<std::string, FramesInOrder> shards;
  for (const ListedFrame& frame : listing.frames) {
    if (wanted.contains(listing.suffix_of(frame)))
      shards[listing.suffix_of(frame)].push_back(&frame);
  }
  for (auto& [suffix, frames] : shards) std::ranges::sort(frames, {}, &ListedFrame::offset);
  return shards;
}

class Reviser {
 public:
  Reviser(const Listing& listing, const Json& description, const Revision& revision,
          Transaction& transaction)
      : listing_(listing),
        description_(description),
        revision_(revision),
        transaction_(transaction),
        files_(listing.folder),
        shards_(revision.shards),
        repacked_(revision.tars) {}

  void run() {
    find_what_changes();
    if (revision_.update != nullptr) name_new_tars(*revision_.update);
    std::map<std::string, FramesInOrder> own = frames_by_shard(listing_, shards_);
    std::map<std::string, FramesInOrder> arriving;
    if (revision_.update != nullptr) arriving = frames_by_shard(*revision_.update, shards_);
    for (const std::string& suffix : shards_) {
      OutputFile manifest(transaction_.stage(ShardFiles{"", suffix}.manifest()),
                          OutputFile::Mode::kReplace);
      write_own(own[suffix], manifest);
      if (revision_.update != nullptr)
        write_arriving(*revision_.update, arriving[suffix], manifest);
      manifest.close();
      end_tars();
    }
    const std::vector<std::string> indexes =
        Layout::named(description_["layout"].get<std::string>())->index_names(description_);
    for (const std::string& folder : thinned_folders_) {
      for (const std::string& name : indexes) transaction_.remove(folder + name);
    }
  }

 private:
  [[nodiscard]] Fate fate_of(const ListedFrame& frame) const {
    return revision_.fates[listing_.position_of(frame)];
  }
  [[nodiscard]] bool is_repacked(const ListedFrame& frame) const {
    return frame.tar != ListedFrame::kLoose && repacked_.contains(listing_.tars[frame.tar]);
  }

  /// A lost line is made again from the sample's own entry, so an update's marks must be there too.
  [[nodiscard]] bool amends_sample(const ListedFrame& frame) const {
    return fate_of(frame) == Fate::kAmend && revision_.update != nullptr;
  }

  void find_what_changes() {
    for (const ListedFrame& frame : listing_.frames) {
      const bool changes_tar = fate_of(frame) >= Fate::kUnlist || amends_sample(frame);
      if (!changes_tar || frame.tar == ListedFrame::kLoose || is_repacked(frame)) continue;
      const std::string& tar = listing_.tars[frame.tar];
      if (FileState::stamp(inside(listing_.folder, tar)).size >=
          static_cast<int64_t>(frame.tar_end))
        repacked_.insert(tar);
    }
    for (const ListedFrame& frame : listing_.frames) {
      if (fate_of(frame) != Fate::kKeep || is_repacked(frame))
        shards_.insert(listing_.suffix_of(frame));
      if (fate_of(frame) < Fate::kUnlist && frame.tar != ListedFrame::kLoose)
        remaining_tars_.insert(listing_.tars[frame.tar]);
    }
    for (const std::string& tar : repacked_) transaction_.remove(tar);
  }

  /// Each takes the lowest number that is free, so that a series has few gaps.
  void name_new_tars(const Listing& update) {
    for (const Listing::Manifest& shard : update.shards) shards_.insert(shard.files.suffix);
    std::map<std::pair<std::string, std::string>, uint64_t> next_numbers;
    for (auto [staged, name] : TarName::all_in(update.folder, split_names(description_))) {
      uint64_t& next = next_numbers[{name.split, name.suffix}];
      for (name.number = next; remaining_tars_.contains(name.text());) ++name.number;
      next = name.number + 1;
      transaction_.move(fmt::format("{}/{}", kUpdateFolder, staged),
                        new_tars_[staged] = name.text());
    }
  }

  void write_own(const FramesInOrder& frames, OutputFile& manifest) {
    constexpr size_t kAtOnce = 1024;
    for (size_t first = 0; first < frames.size(); first += kAtOnce) {
      std::vector<std::string> lines(min(kAtOnce, frames.size() - first));
      tbb::parallel_for(tbb::blocked_range<size_t>(0, lines.size()), [&](const auto& range) {
        LineSource source(listing_);
        for (size_t i = range.begin(); i < range.end(); ++i)
          lines[i] = amended_line(*frames[first + i], source);
      });
      std::string text;
      for (size_t i = 0; i < lines.size(); ++i) {
        const ListedFrame& frame = *frames[first + i];
        if (fate_of(frame) >= Fate::kUnlist) drop(frame, parse_json(lines[i]));
        else text += (is_repacked(frame) ? repack(frame, parse_json(lines[i])) : lines[i]) + "\n";
      }
      manifest.write(text);
    }
  }

  std::string amended_line(const ListedFrame& frame, LineSource& source) const {
    if (fate_of(frame) != Fate::kAmend) return source.line(frame);
    Json entry = source.entry(frame);
    revision_.amend(frame, entry);
    return to_text(entry);
  }

  void drop(const ListedFrame& frame, const Json& entry) {
    if (entry.contains("folder")) thinned_folders_.insert({"", entry["folder"].get<std::string>()});
    if (frame.tar != ListedFrame::kLoose) return;
    // Removing what is gone already takes with it a folder that a reader would find empty.
    const bool has_own_folder = !entry.value("folder", "").empty();
    for (const Json& file : entry["files"]) {
      if (fate_of(frame) == Fate::kDelete ||
          (has_own_folder && !exists(inside(listing_.folder, file))))
        transaction_.remove(file);
    }
  }

  /// Copies the frame into the new form of its tar file, and returns its line.
  std::string repack(const ListedFrame& frame, Json entry) {
    const std::string name = entry["tar"];
    if (!open_tars_.contains(name))
      open_tars_.emplace(name, OpenTar{{transaction_.stage(name), OutputFile::Mode::kAppend}});
    OpenTar& tar = open_tars_.at(name);
    std::vector<FrameFile> files;
    for (const auto& file : entry["files"].items())
      files.push_back({file.key(), file.value(), files_.read(entry, file.key())});
    entry.erase("tar");
    entry.erase("extents");
    if (amends_sample(frame)) {
      std::erase_if(files, [](const FrameFile& file) { return file.name == "json"; });
      add_own_entry(entry, files);
    }
    const TarSample sample = TarSample::of(std::move(files));
    std::vector<std::string_view> pieces;
    std::ranges::transform(sample.pieces, std::back_inserter(pieces), view_of);
    tar.file.write(pieces);
    std::string line = to_text(entry);
    sample.add_place(name, std::exchange(tar.size, tar.size + sample.size), line);
    return line;
  }

  void end_tars() {
    for (auto& [name, tar] : std::exchange(open_tars_, {})) {
      tar.file.write(std::string(kTarEnding, '\0'));
      tar.file.close();
    }
  }

  void write_arriving(const Listing& update, const FramesInOrder& frames, OutputFile& manifest) {
    LineSource source(update);
    for (const ListedFrame* frame : frames) {
      Json entry = source.entry(*frame);
      if (frame->tar != ListedFrame::kLoose) {
        entry["tar"] = new_tars_.at(update.tars[frame->tar]);
      } else {
        for (const Json& file : entry["files"])
          transaction_.move(fmt::format("{}/{}", kUpdateFolder, file.get<std::string>()), file);
      }
      manifest.write(to_text(entry) + "\n");
    }
  }

  struct OpenTar {
    OutputFile file;
    uint64_t size = 0;
  };

  const Listing& listing_;
  const Json& description_;
  const Revision& revision_;
  Transaction& transaction_;
  FrameFiles files_;
  std::set<std::string> shards_;
  std::set<std::string> repacked_;
  std::set<std::string> remaining_tars_;
  std::map<std::string, std::string> new_tars_;  ///< By their names in the update
  std::map<std::string, OpenTar> open_tars_;
  std::set<std::string> thinned_folders_;
};

}  // namespace

void revise(const Listing& listing, const Json& description, const Revision& revision,
            Transaction& transaction) {
  Reviser(listing, description, revision, transaction).run();
}

}  // namespace shadekiln
