#include "host/cli/progress_bar.h"

#include <unistd.h>

#include "host/base/messages.h"

namespace shadekiln {

ProgressBar::ProgressBar(uint64_t total)
    : total_(total), on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() { erase(); }

void ProgressBar::erase() const {
  if (on_terminal_) (void)std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::update(uint64_t done) {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (done == 0 || total_ == 0 ||
      now - last_shown_ < std::chrono::milliseconds(on_terminal_ ? 100 : 10'000))
    return;
  last_shown_ = now;

  constexpr int kWidth = 24;
  const double seconds = std::chrono::duration<double>(now - start_).count();
  done = std::min(done, total_);
  const double share = static_cast<double>(done) / static_cast<double>(total_);
  const auto left = static_cast<int64_t>(seconds * (1 - share) / share);
  erase();
  shadekiln::say("[{:<{}}] {}/{} frames, {:.0f}/s, {}:{:02} left{}",
                 std::string(static_cast<size_t>(share * kWidth), '#'), kWidth, done, total_,
                 static_cast<double>(done) / seconds, left / 60, left % 60,
                 on_terminal_ ? "" : "\n");
}

void ProgressBar::say(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  erase();
  shadekiln::say("{}\n", line);
}

}  // namespace shadekiln
