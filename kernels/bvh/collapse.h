// From a binary BVH to the wide one that rays go through, a level at a time from the root.
#pragma once

#include "kernels/bvh/build.h"

namespace shadekiln {

struct Collapse {
  const BinaryNode* binary;
  NodeRef* sources;  ///< For each wide node, the binary one that it starts from
  BvhNode* nodes;
  uint32_t* node_count;
};

/// Writes the nodes from `begin` to `end`, and adds their children to the count and the sources.
void collapse_level(const Executor& executor, const Collapse& collapse, uint32_t begin,
                    uint32_t end);

/// All the levels of a small tree, with no word from the host between them.
void collapse_all(const Executor& executor, const Collapse& collapse);

}  // namespace shadekiln
