// Loads assets in worker processes, several at a time and ahead of their use.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "host/assets/worker/asset_worker.h"
#include "host/base/profile.h"

namespace shadekiln {

/// Not for several threads at once.
class AssetLoader {
 public:
  /// An asset on its way. If every pointer to it goes before its turn comes, it is not loaded.
  class Ticket {
   public:
    explicit Ticket(AssetRequest request) : request_(std::move(request)) {}

    /// Waits for it, and throws what loading threw; or Stopped, once `stop` is set.
    const LoadedAsset& get(const std::atomic<bool>* stop = nullptr) const;

   private:
    friend AssetLoader;
    AssetRequest request_;
    std::promise<LoadedAsset> promise_;
    std::shared_future<LoadedAsset> result_ = promise_.get_future();
    std::atomic<size_t> texel_bytes_ = 0;
  };

  explicit AssetLoader(AssetLimits limits = {}, ReplyMemory memory = heap_memory,
                       Profile* profile = nullptr)
      : limits_(limits), memory_(std::move(memory)), profile_(profile) {}
  ~AssetLoader();

  /// Gives the ticket of a like request, if that is still held.
  std::shared_ptr<const Ticket> request(AssetRequest request);

  /// Whether one more would keep the workers busy without holding too much.
  bool wants_more();

 private:
  [[nodiscard]] size_t worker_count() const;
  void forget_expired();
  void serve();

  AssetLimits limits_;
  ReplyMemory memory_;
  Profile* profile_;
  std::map<std::string, std::weak_ptr<Ticket>> tickets_;
  size_t tickets_held_ = 0;  ///< When they were last counted
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::weak_ptr<Ticket>> waiting_;
  size_t idle_ = 0;
  std::atomic<bool> closing_ = false;
  std::vector<std::jthread> threads_;  // Last, so that they end first.
};

}  // namespace shadekiln
