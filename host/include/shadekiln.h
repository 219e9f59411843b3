// The library's entry points. docs/install.md describes them.
#pragma once

#include "host/assets/given_files.h"
#include "host/dataset/check_dataset.h"
#include "host/dataset/dataset_renderer.h"
#include "host/dataset/frame_list.h"
#include "host/job/load_job.h"
#include "host/stream/frame_stream.h"
#include "host/tools/model_rows.h"
#include "host/verify/verify_models.h"
