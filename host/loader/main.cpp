#include "host/assets/worker/asset_worker.h"

int main() { shadekiln::serve_assets(); }
