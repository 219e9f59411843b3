// Where a job's time goes. Its stages overlap, so each is charged to the resource that it occupies.
#pragma once

#include <array>
#include <functional>
#include <mutex>

#include "host/base/json.h"

namespace shadekiln {

enum class Stage : uint8_t {
  kLoad,
  kAwaitAsset,  ///< Charged to nothing
  kPlan,
  kUpload,
  kLaunch,
  kVisibility,
  kCamera,
  kSurface,
  kInterior,
  kShading,
  kOcclude,
  kIntersect,
  kFilm,
  kLabels,
  kEncode,
  kDownload,
  kMakeFiles,
  kWrite,
};
inline constexpr size_t kStageCount = 18;

/// For several threads at once.
class Profile {
 public:
  /// Charges a stage while it lives. One within another on the same thread interrupts it. Without a
  /// profile it does nothing.
  class Scope {
   public:
    Scope(Profile* profile, Stage stage);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Profile* profile_;
    Stage stage_;
    Scope* outer_ = nullptr;
  };

  /// The clock gives seconds. `cores` is how many loaders, or makers of files, can work at once.
  Profile(int cores, std::function<double()> clock);

  void enter(Stage stage) { count(stage, 1); }
  void leave(Stage stage) { count(stage, -1); }

  /// {"seconds", "limit", "resources": [{"name", "busy", "stages": {name: busy}}]}, where "busy" is
  /// a share of the time so far.
  [[nodiscard]] Json summary() const;

 private:
  void count(Stage stage, int change);

  int cores_;
  std::function<double()> clock_;
  double start_;
  mutable std::mutex mutex_;
  double counted_until_;
  std::array<int, kStageCount> active_{};
  std::array<double, kStageCount> seconds_{};
};

/// A summary as a table, with advice on its limit.
std::string profile_as_text(const Json& summary);

}  // namespace shadekiln
