// A process that loads assets, so that one which crashes or hangs its parser costs only itself. It
// is spawned and not forked, since a fork after CUDA has started is not safe.
#pragma once

#include <sys/types.h>

#include <atomic>

#include "host/assets/worker/loaded_asset.h"
#include "host/base/descriptor.h"
#include "host/base/resources.h"

namespace shadekiln {

struct AssetLimits {
  double seconds = 300;
  /// Of a worker's resident memory
  size_t mebibytes = std::min<size_t>(16384, (usable_resources().memory_bytes >> 20U) * 3 / 4);
  bool allow_outside_files = false;
  size_t workers = 0;  ///< How many assets may load at once; 0 is one for each core.
};

/// Gives the memory that a loaded asset's texels stay in.
using ReplyMemory = std::function<std::shared_ptr<char[]>(size_t bytes)>;

inline std::shared_ptr<char[]> heap_memory(size_t bytes) {
  return std::shared_ptr<char[]>(new char[bytes]);
}

/// The whole of the program shadekiln-loader: serves the requests that come on stdin.
[[noreturn]] void serve_assets();

/// The process starts when it is first needed, and again after it has died. It ends with the thread
/// that started it.
class AssetWorker {
 public:
  explicit AssetWorker(AssetLimits limits) : limits_(limits) {}
  AssetWorker(const AssetWorker&) = delete;
  AssetWorker& operator=(const AssetWorker&) = delete;
  ~AssetWorker() { stop(); }

  /// Throws RefusedAsset, InputError for a crash or a broken limit, and Stopped once `abandon` is
  /// set. The process may use `threads` threads for it.
  LoadedAsset load(const AssetRequest& request, size_t threads, const ReplyMemory& memory,
                   const std::atomic<bool>& abandon);

 private:
  void start();
  /// Returns its wait status.
  int stop();
  void wait_for_reply(const std::filesystem::path& file, const std::atomic<bool>& abandon);

  AssetLimits limits_;
  pid_t process_ = 0;
  Descriptor socket_;
  std::shared_ptr<const char> arena_;
};

}  // namespace shadekiln
