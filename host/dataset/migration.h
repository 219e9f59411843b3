// From format version 1, which had no fingerprints.
#pragma once

#include "host/dataset/survey.h"

namespace shadekiln {

/// Brings a description up to date, in memory. Shared files take the fingerprints in `shared` if
/// they match the checksums that it has.
void upgrade_description(Json& description, const Listing& listing, const Job& job,
                         const Fingerprints& shared);

/// Gives the entries that lack them their inputs' fingerprints, as the survey took them, and the
/// sizes of their files. Returns whether there were any. The dataset must be locked.
bool upgrade_entries(const Survey& survey, const Json& description, const RunningShards& running);

}  // namespace shadekiln
