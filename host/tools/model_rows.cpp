#include "host/tools/model_rows.h"

namespace shadekiln {
namespace {

size_t scalar_bytes(Precision precision) { return size_t{8} >> static_cast<unsigned>(precision); }

/// `storage` gets them, if they must be copied to the device.
Rows rows_on_device(const NamedRows& given, size_t count, Device& device, Queue& queue,
                    Buffer<char>& storage) {
  Rows rows = given.rows;
  if (given.on_host && device.is_gpu()) {
    storage = Buffer<char>(device, rows.count * 3 * scalar_bytes(rows.type));
    queue.copy(storage.data(), rows.data, storage.bytes());
    rows.data = storage.data();
  }
  if (std::exchange(rows.count, count) == 1) rows.row_step = 0;
  return rows;
}

}  // namespace

void refuse_fault(RowFault fault, std::string_view what) {
  constexpr std::array kReasons{"", "has a NaN or an infinity", "is zero, which is not a direction",
                                "has a number that is not from 0 to 1"};
  if (fault != RowFault::kNone)
    throw InputError("{} {}", what, kReasons[static_cast<size_t>(fault)]);
}

ModelRows run_on_rows(Device& device, const ModelSetup& setup, Precision precision, RowKind kind,
                      const NamedRows& first, const NamedRows& views,
                      const std::atomic<bool>* stop) {
  const size_t count = first.rows.count == 1 ? views.rows.count : first.rows.count;
  if (views.rows.count != count && views.rows.count != 1)
    throw InputError("{} has {} rows, but {} has {}", first.name, count, views.name,
                     views.rows.count);
  if (count == 0) return {};
  const bool samples = kind == RowKind::kRandom;
  const size_t scalar = scalar_bytes(precision);
  ModelRows results{count,
                    {device, 3 * count * scalar},
                    {device, samples ? 3 * count * scalar : 0},
                    {device, samples ? count * scalar : 0}};

  constexpr size_t kMostAtOnce = size_t{1} << 20U;
  const size_t stride =
      divide_rounding_up(min(count, kMostAtOnce), kPlaneAlignment) * kPlaneAlignment;
  const Buffer<char> memory(device, 9 * stride * scalar);
  const auto planes = [&](size_t i) {
    return Planes{memory.data() + 3 * i * stride * scalar, stride};
  };
  std::array<Buffer<char>, 2> uploads;
  const Buffer<FirstFault> faults(device, 2);
  const std::unique_ptr<Queue> queue = device.make_queue();  // Last, so that its work ends first.
  queue->clear(faults.data(), faults.bytes());
  const Rows first_rows = rows_on_device(first, count, device, *queue, uploads[0]);
  const Rows view_rows = rows_on_device(views, count, device, *queue, uploads[1]);

  for (size_t start = 0; start < count; start += stride) {
    if (stop != nullptr && *stop) throw Stopped();
    const Executor executor = queue->executor();
    const auto run = [&](ModelFunction function, const Planes& input, const Planes& result,
                         int columns, const Buffer<char>& rows) {
      setup.model->kernel(executor,
                          {function, precision, setup.arguments, input, planes(1), result});
      planes_to_rows(executor, result, precision, min(stride, count - start), columns,
                     rows.data() + start * columns * scalar);
    };
    rows_to_planes(executor, first_rows, start, kind, precision, planes(samples ? 2 : 0),
                   faults.data());
    rows_to_planes(executor, view_rows, start, RowKind::kDirection, precision, planes(1),
                   faults.data() + 1);
    if (samples) {
      run(ModelFunction::kSample, planes(2), planes(0), 3, results.directions);
      run(ModelFunction::kPdf, planes(0), planes(2), 1, results.pdfs);
    }
    run(ModelFunction::kEval, planes(0), planes(2), 3, results.values);
  }
  const std::vector<FirstFault> found = faults.download(*queue);
  refuse_fault(found[0].fault(), fmt::format("row {}: {}", found[0].row(), first.name));
  refuse_fault(found[1].fault(), fmt::format("row {}: {}", found[1].row(), views.name));
  return results;
}

}  // namespace shadekiln
