#include "host/base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/uio.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <climits>
#include <fstream>
#include <system_error>
#include <vector>

#include "host/base/error.h"

namespace shadekiln {

std::string read_file(const std::filesystem::path& file, size_t limit) {
  std::error_code status;
  const uintmax_t size = std::filesystem::file_size(file, status);
  if (status) throw InputError("cannot read {}: {}", file.string(), status.message());
  if (size > limit) {
    throw InputError("{} has {} bytes; the limit is {}", file.string(), size, limit);
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary)
           .read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw InputError("cannot read {}: {}", file.string(), std::generic_category().message(errno));
  }
  return bytes;
}

OutputFile::OutputFile(std::filesystem::path file, Mode mode)
    : file_(std::move(file)),
      stream_(std::fopen(file_.c_str(), mode == Mode::kAppend ? "ae" : "we"), std::fclose) {
  if (!stream_ || std::setvbuf(stream_.get(), nullptr, _IONBF, 0) != 0) fail();
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) fail();
}

void OutputFile::write(std::span<const std::string_view> pieces) {
  std::vector<iovec> rest;
  off_t bytes = 0;
  for (const std::string_view piece : pieces) {
    rest.push_back({const_cast<char*>(piece.data()), piece.size()});
    bytes += std::ssize(piece);
  }
  // Only for speed: ext4 then finds room once, and not for every block.
  fallocate(fileno(stream_.get()), FALLOC_FL_KEEP_SIZE, lseek(fileno(stream_.get()), 0, SEEK_END),
            bytes);
  for (auto next = rest.begin(); next != rest.end();) {
    ssize_t written = TEMP_FAILURE_RETRY(
        writev(fileno(stream_.get()), &*next,
               static_cast<int>(std::min<ptrdiff_t>(rest.end() - next, IOV_MAX))));
    if (written < 0) fail();
    for (; next != rest.end() && static_cast<size_t>(written) >= next->iov_len; ++next)
      written -= static_cast<ssize_t>(next->iov_len);
    if (written > 0)
      *next = {static_cast<char*>(next->iov_base) + written, next->iov_len - written};
  }
}

bool OutputFile::try_lock() {
  if (flock(fileno(stream_.get()), LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) fail("lock");
  return false;
}

void OutputFile::lock() {
  if (TEMP_FAILURE_RETRY(flock(fileno(stream_.get()), LOCK_EX)) != 0) fail("lock");
}

void OutputFile::sync() {
  if (fdatasync(fileno(stream_.get())) != 0) fail();
}

void OutputFile::close() {
  if (std::fclose(stream_.release()) != 0) fail();
}

void OutputFile::fail(const char* action) const {
  throw std::system_error(errno, std::generic_category(),
                          fmt::format("cannot {} {}", action, file_.string()));
}

void write_file(const std::filesystem::path& file, std::string_view bytes, OutputFile::Mode mode) {
  OutputFile output(file, mode);
  output.write(bytes);
  output.close();
}

void replace_file(const std::filesystem::path& file, std::string_view bytes, Sync sync) {
  std::error_code missing;
  if (file_size(file, missing) == bytes.size() && read_file(file) == bytes) return;
  const std::filesystem::path partial =
      file.parent_path() / ("." + file.filename().string() + ".partial");
  OutputFile output(partial, OutputFile::Mode::kReplace);
  output.write(bytes);
  if (sync == Sync::kYes) output.sync();
  output.close();
  rename(partial, file);
}

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  const std::filesystem::path inside = path.lexically_relative(folder);
  return !inside.empty() && *inside.begin() != "..";
}

std::string checksum_of(std::string_view bytes) {
  return fmt::format("{:016x}", hash_bytes(bytes));
}

uint64_t hash_bytes(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace shadekiln
