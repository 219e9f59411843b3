// Starts finished files on their way to the disk. Left to itself, Linux keeps the disk idle for
// half a minute, or until a tenth of its memory is unwritten.
#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <mutex>
#include <thread>

namespace shadekiln {

/// It works on a thread of its own, and waits for no write to end. Files that it has no time for,
/// or cannot open, are left to the system.
class Writeback {
 public:
  /// Never waits for the disk.
  void add(std::filesystem::path file);

 private:
  void serve(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<std::filesystem::path> waiting_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace shadekiln
