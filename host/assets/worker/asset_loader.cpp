#include "host/assets/worker/asset_loader.h"

namespace shadekiln {

size_t AssetLoader::worker_count() const {
  // About what a worker and its last reply hold of an asset with a few large textures
  constexpr size_t kUsualBytes = size_t{512} << 20U;
  const Resources& usable = usable_resources();
  return clamp<size_t>(limits_.workers > 0 ? limits_.workers : usable.cores, 1,
                       max<size_t>(usable.memory_bytes / kUsualBytes, 1));
}

const LoadedAsset& AssetLoader::Ticket::get(const std::atomic<bool>* stop) const {
  while (result_.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (stop != nullptr && *stop) throw Stopped();
  }
  return result_.get();
}

AssetLoader::~AssetLoader() {
  const std::scoped_lock lock(mutex_);
  closing_ = true;
  changed_.notify_all();
}

std::shared_ptr<const AssetLoader::Ticket> AssetLoader::request(AssetRequest request) {
  if (limits_.allow_outside_files) request.file.root.clear();
  if (tickets_.size() > 2 * tickets_held_) forget_expired();
  std::weak_ptr<Ticket>& known = tickets_[request.flatten()];
  if (auto ticket = known.lock()) return ticket;

  const auto ticket = std::make_shared<Ticket>(std::move(request));
  known = ticket;
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(ticket);
  if (waiting_.size() > idle_ && threads_.size() < worker_count())
    threads_.emplace_back([this] { serve(); });
  changed_.notify_one();
  return ticket;
}

void AssetLoader::forget_expired() {
  std::erase_if(tickets_, [](const auto& entry) { return entry.second.expired(); });
  tickets_held_ = tickets_.size();
}

bool AssetLoader::wants_more() {
  forget_expired();
  size_t bytes = 0;
  for (const auto& [key, known] : tickets_) {
    if (const auto ticket = known.lock()) bytes += ticket->texel_bytes_;
  }
  return tickets_held_ < worker_count() + 8 && bytes < memory_budget(size_t{2} << 30U, 8);
}

void AssetLoader::serve() {
  AssetWorker worker(limits_);
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    ++idle_;
    changed_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
    --idle_;
    if (closing_) return;
    const std::shared_ptr<Ticket> ticket = waiting_.front().lock();
    waiting_.pop_front();
    // An asset that comes alone gets every core.
    const size_t assets = threads_.size() - idle_ + waiting_.size();
    const size_t threads = std::max<size_t>(worker_count() / assets, 1);
    lock.unlock();
    if (!ticket) continue;
    try {
      const Profile::Scope scope(profile_, Stage::kLoad);
      LoadedAsset asset = worker.load(ticket->request_, threads, memory_, closing_);
      for (const AssetTexture& texture : asset.textures)
        ticket->texel_bytes_ += texture.texels.size();
      ticket->promise_.set_value(std::move(asset));
    } catch (...) {
      ticket->promise_.set_exception(std::current_exception());
    }
  }
}

}  // namespace shadekiln
