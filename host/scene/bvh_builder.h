// Builds a BVH on a device.
#pragma once

#include "host/device/buffer.h"
#include "kernels/bvh/collapse.h"

namespace shadekiln {

/// Keeps its working memory from one tree to the next.
class BvhBuilder {
 public:
  BvhBuilder(Device& device, Queue& queue) : device_(device), queue_(queue) {}

  /// Gives device memory that outlives the builder.
  using Allocate = std::function<std::byte*(size_t)>;
  /// Waits for the queue.
  MeshBvh build(const MeshView& mesh, const Allocate& allocate);

  /// Over at least two boxes.
  std::vector<BvhNode> build(const std::vector<Box>& boxes);

 private:
  struct Arrays {
    Subtree* current;
    Subtree* next;
    uint64_t* codes;
    uint32_t* order;
    uint64_t* tallest;
    BinaryNode* binary;
    BvhNode* wide;
  };

  Arrays reserve(uint32_t leaves);
  /// Makes `arrays.binary` from the leaves in `arrays.next`.
  void join(Arrays arrays, uint32_t leaves, const Box& bounds);
  /// Makes `arrays.wide` from that. Returns the number of nodes.
  uint32_t collapse(Arrays arrays, uint32_t leaves);
  template <class T>
  T read(const T* value);

  Device& device_;
  Queue& queue_;
  Buffer<std::byte> workspace_;
  Buffer<std::byte> scratch_;
};

}  // namespace shadekiln
