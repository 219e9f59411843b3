// Builds a BVH on a device.
#pragma once

#include "host/device/buffer.h"
#include "kernels/bvh/build.h"

namespace shadekiln {

/// Keeps its working memory from one tree to the next.
class BvhBuilder {
 public:
  BvhBuilder(Device& device, Queue& queue) : device_(device), queue_(queue) {}

  /// `triangles` has room for the mesh's, and `nodes` for one fewer. Waits for the queue.
  MeshBvh build(const MeshView& mesh, BvhTriangle* triangles, BvhNode* nodes);

  struct Tree {
    std::vector<BvhNode> nodes;
    NodeRef root;
  };
  /// Over at least one box.
  Tree build(const std::vector<Box>& boxes);

 private:
  struct Arrays {
    Subtree* current;
    Subtree* next;
    uint64_t* codes;
    uint32_t* order;
    uint64_t* tallest;
  };

  Arrays reserve(uint32_t leaves);
  /// From the leaves in `arrays.next`.
  NodeRef join(Arrays arrays, uint32_t leaves, const Box& bounds, BvhNode* nodes);
  template <class T>
  T read(const T* value);

  Device& device_;
  Queue& queue_;
  Buffer<std::byte> workspace_;
  Buffer<std::byte> scratch_;
};

}  // namespace shadekiln
