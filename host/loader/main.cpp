#include "host/assets/asset_worker.h"

int main() { shadekiln::serve_assets(); }
