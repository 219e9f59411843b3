#include "host/assets/worker/asset_worker.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <tbb/global_control.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "host/assets/worker/texel_arena.h"

namespace shadekiln {
namespace {

/// Beside this library. It is found at the start, since the library's name may be relative.
const std::string kLoaderProgram = [] {
  Dl_info library{};
  dladdr(&kLoaderProgram, &library);
  return std::filesystem::canonical(library.dli_fname).replace_filename("shadekiln-loader");
}();

constexpr int kArenaFile = 3;

struct MessageHeader {
  uint64_t threads;  ///< For a request
  uint64_t size;
};

/// A reply's bytes come in pieces.
struct PieceHeader {
  static constexpr uint64_t kFollows = UINT64_MAX;
  uint64_t size;
  uint64_t offset_in_arena;  ///< Or kFollows, on the socket
};

// Each is false if the other end has gone.

bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
    bytes.remove_prefix(sent);
  }
  return true;
}

bool receive_all(int socket, void* destination, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t received = TEMP_FAILURE_RETRY(
        recv(socket, static_cast<char*>(destination) + done, size - done, MSG_WAITALL));
    if (received <= 0) return false;
    done += received;
  }
  return true;
}

template <class Header>
std::string as_bytes(const Header& header) {
  return {reinterpret_cast<const char*>(&header), sizeof(header)};
}

bool send_request(int socket, const std::string& flat, size_t threads) {
  return send_all(socket, as_bytes(MessageHeader{threads, flat.size()}) + flat);
}

void send_piece(int socket, std::string_view piece, std::optional<size_t> offset_in_arena = {}) {
  if (piece.empty()) return;
  send_all(socket,
           as_bytes(PieceHeader{piece.size(), offset_in_arena.value_or(PieceHeader::kFollows)}));
  if (!offset_in_arena) send_all(socket, piece);
}

void send_asset(int socket, const LoadedAsset& asset, const TexelArena& arena) {
  size_t size = 0;
  asset.flatten([&](std::string_view piece) { size += piece.size(); });
  send_all(socket, as_bytes(MessageHeader{0, size}));
  std::string pending;
  asset.flatten([&](std::string_view piece) {
    constexpr size_t kWorthACall = 1U << 16U;
    if (piece.size() < kWorthACall) {
      pending += piece;
    } else {
      send_piece(socket, std::exchange(pending, ""));
      send_piece(socket, piece, arena.offset_of(piece.data()));
    }
  });
  send_piece(socket, pending);
}

bool receive_pieces(int socket, const char* arena, char* destination, size_t size) {
  for (PieceHeader piece{}; size > 0; size -= piece.size, destination += piece.size) {
    if (!receive_all(socket, &piece, sizeof(piece)) || piece.size > size) return false;
    if (piece.offset_in_arena < kArenaBytes && piece.size <= kArenaBytes - piece.offset_in_arena)
      std::memcpy(destination, arena + piece.offset_in_arena, piece.size);
    else if (!receive_all(socket, destination, piece.size)) return false;
  }
  return true;
}

size_t resident_mebibytes(pid_t process) {
  size_t pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE) >> 20U;
}

}  // namespace

void serve_assets() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // If memory runs out, the system then ends a loader, and not the job.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  prctl(PR_SET_DUMPABLE, 0);  // No core file for each broken asset.
  // The next asset then reuses this one's pages, and causes no page faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  TexelArena arena(kArenaFile);
  std::pmr::set_default_resource(&arena);
  std::optional<tbb::global_control> thread_limit;

  for (MessageHeader header{}; receive_all(STDIN_FILENO, &header, sizeof(header));) {
    std::string flat(header.size, '\0');
    if (!receive_all(STDIN_FILENO, flat.data(), flat.size())) break;
    const AssetRequest request = AssetRequest::from_flat(flat);
    thread_limit.emplace(tbb::global_control::max_allowed_parallelism, header.threads);
    arena.clear();
    send_asset(STDIN_FILENO, load_with_fingerprint(request), arena);
  }
  std::_Exit(0);
}

void AssetWorker::start() {
  std::array<int, 2> ends{};
  check_system(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()),
               "cannot start an asset loader");
  socket_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  const Descriptor arena(
      check_system(memfd_create("shadekiln-texels", MFD_CLOEXEC), "cannot start an asset loader"));
  arena_ = map_arena(arena.get(), false);
  constexpr int kBufferBytes = 1 << 20;
  setsockopt(far_end.get(), SOL_SOCKET, SO_SNDBUF, &kBufferBytes, sizeof(kBufferBytes));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, far_end.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, arena.get(), kArenaFile);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  // A scheduler signals every process of a job. Only the parent acts on that, so no asset is
  // blamed.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t stops;
  sigemptyset(&stops);
  sigaddset(&stops, SIGINT);
  sigaddset(&stops, SIGTERM);
  posix_spawnattr_setsigmask(&attributes, &stops);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::string name = "shadekiln-loader";
  const std::array<char*, 2> arguments{name.data(), nullptr};
  const int status = posix_spawn(&process_, kLoaderProgram.c_str(), &actions, &attributes,
                                 arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (status == 0) return;
  process_ = 0;
  throw std::system_error(status, std::generic_category(), "cannot start " + kLoaderProgram);
}

int AssetWorker::stop() {
  int status = 0;
  if (process_ == 0) return status;
  kill(process_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(process_, &status, 0));
  process_ = 0;
  return status;
}

void AssetWorker::wait_for_reply(const std::filesystem::path& file,
                                 const std::atomic<bool>& abandon) {
  // Counting the waits, rather than reading a clock, blames no asset for a job that was suspended.
  constexpr int kPatienceMs = 20;
  pollfd reply{socket_.get(), POLLIN, 0};
  for (int64_t waited = kPatienceMs; poll(&reply, 1, kPatienceMs) <= 0; waited += kPatienceMs) {
    const bool too_slow = static_cast<double>(waited) > 1000 * limits_.seconds;
    const bool too_large = resident_mebibytes(process_) > limits_.mebibytes;
    if (!too_slow && !too_large && !abandon) continue;
    stop();
    if (too_slow)
      throw InputError("{} took more than {} s to load; --asset-seconds sets that limit",
                       file.string(), limits_.seconds);
    if (too_large)
      throw InputError("{} took more than {} MiB to load; --asset-memory sets that limit",
                       file.string(), limits_.mebibytes);
    throw Stopped();
  }
}

LoadedAsset AssetWorker::load(const AssetRequest& request, size_t threads,
                              const ReplyMemory& memory, const std::atomic<bool>& abandon) {
  // One that died while it was idle says nothing about this asset.
  if (process_ == 0 || !send_request(socket_.get(), request.flatten(), threads)) {
    stop();
    start();
    send_request(socket_.get(), request.flatten(), threads);
  }
  wait_for_reply(request.file.path, abandon);
  const auto check = [&](bool is_whole) {
    if (is_whole) return;
    const int status = stop();
    throw InputError("{} crashed its loader ({})", request.file.path.string(),
                     WIFSIGNALED(status) ? sigdescr_np(WTERMSIG(status))
                                         : fmt::format("exit status {}", WEXITSTATUS(status)));
  };
  MessageHeader header{};
  check(receive_all(socket_.get(), &header, sizeof(header)));
  std::shared_ptr<char[]> bytes;
  try {
    bytes = memory(header.size);
  } catch (...) {
    stop();  // The rest of its reply would be taken for the next one.
    throw;
  }
  check(receive_pieces(socket_.get(), arena_.get(), bytes.get(), header.size));
  LoadedAsset asset = LoadedAsset::from_flat({bytes.get(), header.size});
  if (!asset.refusal.empty()) throw RefusedAsset(asset.refusal, asset.fingerprint);
  asset.storage = bytes;
  return asset;
}

}  // namespace shadekiln
