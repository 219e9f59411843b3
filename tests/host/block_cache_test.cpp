#include "host/device/block_cache.h"

#include <gtest/gtest.h>

#include <set>

namespace shadekiln {

namespace {

TEST(CachedBlocks, ServeAgainWhenTheyFitAndGoWhenTooManyAreIdle) {
  std::array<char, 8> addresses{};
  size_t made = 0;
  std::set<void*> live;
  {
    BlockCache cache(
        [&](size_t bytes) {
          return bytes > 5000 ? nullptr : *live.insert(&addresses.at(made++)).first;
        },
        [&](void* block) { EXPECT_EQ(live.erase(block), 1); }, 2000);
    void* first = cache.take(1000);
    cache.give_back(first);
    void* larger = cache.take(1300);
    void* tiny = cache.take(10);
    EXPECT_EQ(cache.take(1100), first);
    EXPECT_EQ(live.size(), 3);

    for (void* block : {first, larger, tiny}) cache.give_back(block);
    EXPECT_EQ(live, (std::set{larger, tiny}));
    EXPECT_EQ(cache.take(9000), nullptr);
    EXPECT_TRUE(live.empty());
    void* barely = cache.take(4900);
    EXPECT_NE(barely, nullptr);
    cache.give_back(barely);
  }
  EXPECT_TRUE(live.empty());
}

}  // namespace

}  // namespace shadekiln
