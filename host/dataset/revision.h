// Takes frames out of a dataset, changes their entries, or puts others in their place.
#pragma once

#include "host/dataset/listing.h"
#include "host/dataset/transaction.h"

namespace shadekiln {

enum class Fate : uint8_t {
  kKeep,
  kAmend,
  kUnlist,  ///< Its loose files stay. It leaves its tar file, whose readers know no manifest.
  kDelete,
};

struct Revision {
  std::vector<Fate> fates{};  ///< Of each of the listing's frames
  /// Several calls run at once.
  std::function<void(const ListedFrame&, Json& entry)> amend{};
  /// Manifests to write again in any case, by their suffixes. Only whole entries are kept.
  std::set<std::string> shards{};
  /// Tar files to make again from the files that are listed in them.
  std::set<std::string> tars{};
  /// The frames of an update, which are moved in.
  const Listing* update = nullptr;
};

/// Adds the changes to a transaction. The shards that they touch must not be running. The indexes
/// of every folder that loses a frame are removed, to be written again.
void revise(const Listing& listing, const Json& description, const Revision& revision,
            Transaction& transaction);

}  // namespace shadekiln
