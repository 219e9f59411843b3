// Progress on stderr: a bar on a terminal, and an occasional line in a log.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

namespace shadekiln {

class ProgressBar {
 public:
  explicit ProgressBar(uint64_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(uint64_t done);
  /// Prints a line without garbling the bar.
  void say(const std::string& line);

 private:
  using Clock = std::chrono::steady_clock;

  void erase() const;

  uint64_t total_;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_shown_ = start_;
  std::mutex mutex_;
};

}  // namespace shadekiln
