#include "host/dataset/writeback.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "host/base/descriptor.h"
#include "tests/support/fixtures.h"

namespace shadekiln {
namespace {

using WritebackOfFiles = ScratchTest;

TEST_F(WritebackOfFiles, GoesOnPastAMissingFileAndNeverHoldsUpTheWriter) {
  // Opening a pipe waits for its other end, as a stalled disk would.
  ASSERT_EQ(mkfifo(path("stalled").c_str(), S_IRWXU), 0);
  const fs::path file = write("file", "bytes");
  Descriptor other_end;
  Writeback writeback;
  writeback.add(path("missing"));
  writeback.add(path("stalled"));
  for (int i = 0; i < 10'000; ++i) writeback.add(file);

  // This fails until the pipe has a reader.
  for (int tries = 0; tries < 60'000 && other_end.get() < 0; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    other_end = Descriptor(open(path("stalled").c_str(), O_WRONLY | O_NONBLOCK));
  }
  EXPECT_GE(other_end.get(), 0);
  EXPECT_FALSE(exists(path("missing")));
}

}  // namespace
}  // namespace shadekiln
