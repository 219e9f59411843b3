#include "host/stream/frame_batch.h"

#include "host/dataset/boxes.h"
#include "host/dataset/frame_entry.h"

namespace shadekiln {
namespace {

ScalarType stored_type(const OutputSpec& spec) {
  const Quantity quantity = spec.info().quantity;
  if (spec.type == FileType::kPng16) return ScalarType::kUint16;
  if (spec.is_png() || quantity == Quantity::kDisplay || quantity == Quantity::kFlag)
    return ScalarType::kUint8;
  return quantity == Quantity::kId ? ScalarType::kUint32 : ScalarType::kFloat32;
}

std::vector<StreamedFrame> describe_frames(const Job& job, BatchSlot& slot) {
  std::vector<std::shared_ptr<const Variant>> variants;
  for (const auto& scene : slot.batch().scenes)
    variants.push_back(std::make_shared<const Variant>(scene->variant));
  std::vector<StreamedFrame> frames;
  frames.reserve(slot.batch().frames.size());
  for (const BatchFrame& frame : slot.batch().frames) {
    Json more;
    for (const OutputImages& images : slot.images()) {
      if (images.spec().output == Output::kBoxes)
        more["boxes"] = find_boxes({job, slot, frames.size(), ""}, false);
      else if (const std::optional<double> scale = images.scale(frames.size()))
        more["scales"][std::string(images.spec().name())] = *scale;
    }
    frames.push_back({variants[frame.scene], frame, std::move(more)});
  }
  return frames;
}

}  // namespace

Json FrameBatch::entry(size_t frame) const {
  const auto& [variant, place, more] = frames.at(frame);
  Json entry = frame_entry(*job, *variant, place, job->key_prefix(*variant), job->keys().repeats);
  entry.erase("files");
  if (!more.is_null()) entry.update(more);
  return entry;
}

std::vector<std::string> FrameBatch::keys() const {
  std::vector<std::string> keys;
  const Variant* named = nullptr;
  std::string prefix;
  for (const StreamedFrame& frame : frames) {
    if (frame.variant.get() != named) prefix = job->key_prefix(*frame.variant);
    named = frame.variant.get();
    keys.push_back(frame_key(prefix, frame.place.view));
  }
  return keys;
}

BatchingSink::BatchingSink(std::shared_ptr<const Job> job, std::shared_ptr<SharedDevice> device,
                           size_t length, std::function<void(FrameBatch)> hand_on)
    : job_(std::move(job)),
      device_(std::move(device)),
      length_(length),
      hand_on_(std::move(hand_on)),
      queue_(device_->get().make_queue()) {}

Delivery BatchingSink::delivery(const OutputSpec& output) const {
  return {.pixels = output.output == Output::kBoxes, .array = output.output != Output::kBoxes};
}

std::function<void()> BatchingSink::store(BatchSlot& slot) {
  return [this, &slot, frames = describe_frames(*job_, slot)] { take(slot, frames); };
}

void BatchingSink::begin_batch(
    BatchSlot& slot, size_t length,
    const std::function<Buffer<char>(OutputImages&, size_t)>& memory_for) {
  const Vec2<size_t> size = slot.batch().settings().image.size;
  open_.job = job_;
  for (OutputImages& images : slot.images()) {
    if (!images.delivery().array) continue;
    const OutputSpec& spec = images.spec();
    Array array{nullptr, {length, size.y, size.x}, stored_type(spec), nullptr};
    if (spec.info().channels > 1) array.shape.push_back(spec.info().channels);
    open_.arrays[std::string(spec.name())] =
        device_->lend(memory_for(images, array.bytes()), array.shape, array.type);
  }
}

void BatchingSink::take(BatchSlot& slot, std::span<const StreamedFrame> frames) {
  if (!open_.frames.empty() &&
      open_.frames[0].variant->scene.image.size != frames[0].variant->scene.image.size)
    flush();
  if (open_.frames.empty() && (length_ == 0 || length_ == frames.size())) {
    begin_batch(slot, frames.size(), [](OutputImages& images, size_t /*bytes*/) {
      return std::exchange(images.array(), {});
    });
    open_.frames.assign(frames.begin(), frames.end());
    flush();
    return;
  }
  for (size_t done = 0; done < frames.size();) {
    if (open_.frames.empty())
      begin_batch(slot, length_, [&](OutputImages& /*images*/, size_t bytes) {
        return Buffer<char>(device_->get(), bytes);
      });
    const auto part =
        frames.subspan(done, min(frames.size() - done, length_ - open_.frames.size()));
    for (OutputImages& images : slot.images()) {
      if (!images.delivery().array) continue;
      const Array& array = open_.arrays.at(std::string(images.spec().name()));
      const size_t frame_bytes = array.bytes() / length_;
      queue_->copy(array.data.get() + open_.frames.size() * frame_bytes,
                   images.array().data() + done * frame_bytes, part.size() * frame_bytes);
    }
    queue_->wait();
    open_.frames.insert(open_.frames.end(), part.begin(), part.end());
    done += part.size();
    if (open_.frames.size() == length_) flush();
  }
}

void BatchingSink::flush() {
  if (open_.frames.empty()) return;
  for (auto& [name, array] : open_.arrays) array.shape[0] = open_.frames.size();
  hand_on_(std::exchange(open_, {}));
}

}  // namespace shadekiln
