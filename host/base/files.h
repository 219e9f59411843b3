// Whole-file reads and writes whose errors name the file and the system's reason.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace shadekiln {

/// Throws InputError if the file cannot be read, or is larger than `limit` bytes.
std::string read_file(const std::filesystem::path& file, size_t limit = size_t{1} << 34U);

/// An open file that is written to the system at every call. Throws std::system_error.
class OutputFile {
 public:
  enum class Mode : uint8_t { kReplace, kAppend };

  OutputFile(std::filesystem::path file, Mode mode);
  void write(std::string_view bytes);
  /// In one call to the system, which is much faster than one for each piece.
  void write(std::span<const std::string_view> pieces);
  /// Takes an exclusive lock until the file is closed. False if another process holds it.
  bool try_lock();
  /// Waits for it.
  void lock();
  /// Waits until what was written is on the disk.
  void sync();
  /// Some file systems report a failed write only here.
  void close();

 private:
  [[noreturn]] void fail(const char* action = "write") const;

  std::filesystem::path file_;
  std::unique_ptr<FILE, int (*)(FILE*)> stream_;
};

void write_file(const std::filesystem::path& file, std::string_view bytes,
                OutputFile::Mode mode = OutputFile::Mode::kReplace);

enum class Sync : uint8_t { kNo, kYes };

/// The file has its old contents or these, whenever the program is stopped; with `sync`, after a
/// power cut too. One that has these already is left alone.
void replace_file(const std::filesystem::path& file, std::string_view bytes, Sync sync = Sync::kNo);

/// Whether a path is that folder or lies below it, by their spelling alone.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

/// XXH3, 64 bits. Keys and checksums in datasets depend on it.
uint64_t hash_bytes(std::string_view bytes, uint64_t seed = 0);

inline uint64_t hash_number(uint64_t number, uint64_t seed) {
  return hash_bytes({reinterpret_cast<const char*>(&number), sizeof(number)}, seed);
}

/// The checksum as datasets record it.
std::string checksum_of(std::string_view bytes);

}  // namespace shadekiln
