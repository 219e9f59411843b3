// The passes: filter; count the symbols; fit a code; measure each segment in that code; place the
// files; write the segments; and take each file's CRC.
#include "kernels/encode/checksums.h"
#include "kernels/encode/deflate.h"
#include "kernels/encode/png.h"
#include "kernels/encode/png_filter.h"

namespace shadekiln {

namespace {

/// The segments that one block takes are a chunk.
constexpr int kChunkSegments = 128;

// A file is its signature and IHDR; IDAT's length, type and zlib header; the deflated bytes; and
// Adler-32, the CRC and IEND.
constexpr uint32_t kIdatTypeAt = 8 + 25 + 4;
constexpr uint32_t kDeflateAt = kIdatTypeAt + 4 + 2;
constexpr uint32_t kBytesAfterIdatData = 4 + 12;

SK_HD uint32_t chunk_count(const PngFormat& format) {
  return divide_rounding_up(FilteredImage::length(format), kChunkSegments * kSegmentBytes);
}

SK_HD uint32_t padded_length(const PngFormat& format) {
  return divide_rounding_up(FilteredImage::length(format), 16U) * 16;
}

struct alignas(16) ImageState {
  uint32_t counts[kSymbolCount];
  Code codes[kSymbolCount];
  AdlerSums<uint64_t> adler;
  uint32_t crc;
  uint64_t bytes_placed;  ///< The first image's serves the whole batch.
};

struct alignas(16) ChunkState {
  uint64_t bits;  ///< Its length, and then where in its file it starts
  uint32_t segment_starts[kChunkSegments];
};

/// The batch, with its scratch memory divided among the images.
struct Encoding : PngBatch {
  static constexpr int kLanes = kChunkSegments;
  size_t scratch_stride;

  [[nodiscard]] SK_HD ImageState& state(uint32_t image) const {
    return *reinterpret_cast<ImageState*>(scratch + image * scratch_stride);
  }
  [[nodiscard]] SK_HD ChunkState* chunks(uint32_t image) const {
    return reinterpret_cast<ChunkState*>(&state(image) + 1);
  }
  [[nodiscard]] SK_HD uint8_t* filtered(uint32_t image) const {
    return reinterpret_cast<uint8_t*>(chunks(image) + chunk_count(format));
  }
  [[nodiscard]] SK_HD uint32_t* file(uint32_t image) const {
    return reinterpret_cast<uint32_t*>(files + extents[image].offset);
  }

  /// A grid has chunks along x, and images along y.
  [[nodiscard]] SK_HD Segment segment(const Grid& block, int lane) const {
    return {filtered(block.y), FilteredImage::length(format), block.x * kChunkSegments + lane};
  }

  SK_HD void copy_codes(Block<kLanes> block, Code* codes) const {
    block.phase([&](int lane) {
      for (int i = lane; i < kSymbolCount; i += kLanes) codes[i] = state(block.index.y).codes[i];
    });
  }
};

struct Filter : Encoding {
  SK_HD void operator()(Block<kLanes> block) const {
    const uint32_t image = block.index.y;
    const FilteredImage source(format, pixels + image * format.image_bytes());
    auto* words = reinterpret_cast<uint32_t*>(filtered(image));
    constexpr uint32_t kChunkWords = kChunkSegments * kSegmentBytes / 4;
    const uint32_t end = min((block.index.x + 1) * kChunkWords, padded_length(format) / 4);
    block.each_lane([&](uint32_t lane) {
      for (uint32_t i = block.index.x * kChunkWords + lane; i < end; i += kLanes)
        words[i] = source.word_at(4 * i);
      if (block.index.x > 0) return;
      for (uint32_t i = lane; i < kSymbolCount; i += kLanes)
        state(image).counts[i] = i == kEndOfBlock ? 1 : 0;
      if (lane > 0) return;
      state(image).adler = {0, 0};
      state(image).crc = 0;
      state(image).bytes_placed = 0;
    });
  }
};

struct CountSymbols : Encoding {
  struct Shared {
    int counts[kSymbolCount];
    AdlerSums<uint32_t> adler;
  };

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    block.phase([&](int lane) {
      for (int i = lane; i < kSymbolCount; i += kLanes) shared.counts[i] = 0;
      if (lane == 0) shared.adler = {0, 0};
    });
    block.phase([&](int lane) {
      const Segment mine = segment(block.index, lane);
      mine.each_token([&](const Token& token) { increment_in_block(shared.counts[token.symbol]); });
      AdlerSums<uint32_t> sums{0, 0};
      mine.each_word([&](uint32_t word, uint32_t position) {
        for (uint32_t i = 0; word != 0; ++i, word >>= 8U) {
          sums.bytes += word & 0xffU;
          sums.weighted += (word & 0xffU) * (mine.size() - position - i);
        }
      });
      if (sums.bytes == 0) return;
      sums = sums.before(FilteredImage::length(format) -
                         (block.index.x * kChunkSegments + lane) * kSegmentBytes - mine.size());
      atomic_add(shared.adler.bytes, sums.bytes);
      atomic_add(shared.adler.weighted, sums.weighted);
    });
    block.each_lane([&](int lane) {
      ImageState& image = state(block.index.y);
      for (int i = lane; i < kSymbolCount; i += kLanes) {
        if (shared.counts[i] > 0) atomic_add<uint32_t>(image.counts[i], shared.counts[i]);
      }
      if (lane > 0) return;
      atomic_add<uint64_t>(image.adler.bytes, shared.adler.bytes);
      atomic_add<uint64_t>(image.adler.weighted, shared.adler.weighted);
    });
  }
};

struct FitCodes : Encoding {
  using Shared = HuffmanFitter;

  SK_HD void operator()(Block<kLanes> block, Shared& fitter) const {
    fitter.fit(block, state(block.index.y).counts, state(block.index.y).codes);
  }
};

struct MeasureSegments : Encoding {
  struct Shared {
    Code codes[kSymbolCount];
    uint32_t bits[kLanes];
  };

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    copy_codes(block, shared.codes);
    block.phase([&](int lane) {
      uint32_t bits = 0;
      segment(block.index, lane).each_token([&](const Token& token) {
        bits += shared.codes[token.symbol].length + token.extra_length;
      });
      shared.bits[lane] = bits;
    });
    block.each_lane([&](int lane) {
      ChunkState& chunk = chunks(block.index.y)[block.index.x];
      uint32_t start = 0;
      for (int i = 0; i < lane; ++i) start += shared.bits[i];
      chunk.segment_starts[lane] = start;
      if (lane == kLanes - 1) chunk.bits = start + shared.bits[lane];
    });
  }
};

/// Also writes all of a file but its segments and IDAT's CRC.
struct PlaceFile {
  Encoding batch;

  SK_HD void operator()(size_t index) const {
    const auto image = static_cast<uint32_t>(index);
    const ImageState& state = batch.state(image);
    uint64_t end = 8 * kDeflateAt + kBlockHeaderBits;
    for (uint32_t i = 0; i < chunk_count(batch.format); ++i) {
      const uint64_t length = batch.chunks(image)[i].bits;
      batch.chunks(image)[i].bits = end;
      end += length;
    }
    const uint64_t adler_at =
        divide_rounding_up<uint64_t>(end + state.codes[kEndOfBlock].length, 8);
    const uint64_t size = adler_at + 4 + kBytesAfterIdatData;
    batch.extents[image] = {atomic_add<uint64_t>(batch.state(0).bytes_placed, (size + 3) / 4 * 4),
                            size};

    BitWriter head(batch.file(image), 0);
    put_signature_and_header(head);
    head.put_big_endian(static_cast<uint32_t>(adler_at + 4 - (kIdatTypeAt + 4)));
    head.put_big_endian(0x49444154);  // IDAT
    head.put(0x0178, 16);             // Deflate, with a window of 32 KiB
    put_block_header(state.codes, head);
    BitWriter(batch.file(image), end).put(state.codes, {kEndOfBlock});

    BitWriter tail(batch.file(image), 8 * adler_at);
    tail.put_big_endian(state.adler.checksum(FilteredImage::length(batch.format)));
    // Room for the CRC; then IEND, with its own.
    for (const uint32_t word : {0U, 0U, 0x49454e44U, 0xae426082U}) tail.put_big_endian(word);
  }

  SK_HD void put_signature_and_header(BitWriter& writer) const {
    for (const uint32_t word : {0x89504e47U, 0x0d0a1a0aU, 13U}) writer.put_big_endian(word);
    uint32_t crc = ~0U;
    const auto put = [&](uint32_t number, int bytes) {
      while (bytes-- > 0) {
        const uint32_t byte = number >> 8 * bytes & 0xffU;
        writer.put(byte, 8);
        crc = crc_after_byte(crc, byte);
      }
    };
    const PngFormat& format = batch.format;
    put(0x49484452, 4);  // IHDR
    put(format.size.x, 4);
    put(format.size.y, 4);
    put(8 * format.channel_bytes, 1);
    put((format.channels > 2 ? 2 : 0) + (format.channels % 2 == 0 ? 4 : 0),
        1);  // Colour, and alpha
    put(0, 3);
    writer.put_big_endian(~crc);
  }
};

struct WriteSegments : Encoding {
  struct Shared {
    Code codes[kSymbolCount];
  };

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    copy_codes(block, shared.codes);
    block.each_lane([&](int lane) {
      const ChunkState& chunk = chunks(block.index.y)[block.index.x];
      BitWriter writer(file(block.index.y), chunk.bits + chunk.segment_starts[lane]);
      segment(block.index, lane).each_token([&](const Token& token) {
        writer.put(shared.codes, token);
      });
    });
  }
};

/// Pieces are counted from the end of IDAT's data, so that only the first one is short.
struct AddCrc : Encoding {
  static constexpr uint32_t kPieceBytes = 256;
  struct Shared {
    uint32_t table[256];
  };

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    const uint32_t image = block.index.y;
    const uint64_t end = extents[image].size - kBytesAfterIdatData;
    const uint64_t pieces = divide_rounding_up<uint64_t>(end - kIdatTypeAt, kPieceBytes);
    if (uint64_t{block.index.x} * kLanes >= pieces) return;
    block.phase([&](uint32_t lane) {
      for (uint32_t byte = lane; byte < 256; byte += kLanes)
        shared.table[byte] = crc_after_byte(0, byte);
    });
    block.each_lane([&](int lane) {
      const auto* bytes = reinterpret_cast<const uint8_t*>(file(image));
      for (uint64_t piece = block.index.x * kLanes + lane; piece < pieces;
           piece += uint64_t{chunk_count(format)} * kLanes) {
        const uint64_t stop = end - piece * kPieceBytes;
        const bool is_first = piece == pieces - 1;
        uint32_t crc = is_first ? ~0U : 0;
        for (uint64_t at = is_first ? kIdatTypeAt : stop - kPieceBytes; at < stop; ++at)
          crc = crc >> 8U ^ shared.table[(crc ^ bytes[at]) & 0xffU];
        atomic_xor(state(image).crc, crc_before_pieces<kPieceBytes>(crc, piece));
      }
    });
  }
};

struct PutCrc {
  Encoding batch;

  SK_HD void operator()(size_t index) const {
    const auto image = static_cast<uint32_t>(index);
    BitWriter(batch.file(image), 8 * (batch.extents[image].size - kBytesAfterIdatData))
        .put_big_endian(~batch.state(image).crc);
  }
};

}  // namespace

size_t png_scratch_bytes(const PngFormat& format) {
  return sizeof(ImageState) + chunk_count(format) * sizeof(ChunkState) + padded_length(format);
}

// Huffman's code is no longer than one of nine bits for each symbol, over counts that the fitter
// raises by 28% at most. A run takes six more bits, and stands for at least four bytes.
size_t png_file_bound(const PngFormat& format) {
  return size_t{padded_length(format)} / 2 * 3 + 256;
}

void encode_pngs(const Executor& executor, const PngBatch& batch) {
  const Encoding encoding{batch, png_scratch_bytes(batch.format)};
  const Grid chunks{chunk_count(batch.format), batch.count};
  launch(executor, chunks, Filter{encoding});
  launch(executor, chunks, CountSymbols{encoding});
  launch(executor, {1, batch.count}, FitCodes{encoding});
  launch(executor, chunks, MeasureSegments{encoding});
  launch_each(executor, batch.count, PlaceFile{encoding});
  launch(executor, chunks, WriteSegments{encoding});
  launch(executor, chunks, AddCrc{encoding});
  launch_each(executor, batch.count, PutCrc{encoding});
}

}  // namespace shadekiln
