#include <gmock/gmock.h>

#include "host/assets/asset_worker.h"

int main(int argc, char** argv) {
  shadekiln::serve_if_asset_worker(argc, argv);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
