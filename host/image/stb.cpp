// Compiles stb's header-only libraries.
#include <libdeflate.h>

#include <cstdlib>
#include <memory>

namespace {

/// libdeflate's fastest level is several times faster than stb's own compressor, and smaller.
unsigned char* compress(unsigned char* data, int size, int* compressed_size, int /*quality*/) {
  thread_local const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)>
      compressor(libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (!compressor) return nullptr;
  const size_t bound = libdeflate_zlib_compress_bound(compressor.get(), size);
  auto* output = static_cast<unsigned char*>(std::malloc(bound));  // stb frees it.
  if (output != nullptr) {
    *compressed_size =
        static_cast<int>(libdeflate_zlib_compress(compressor.get(), data, size, output, bound));
  }
  return output;
}

}  // namespace

#define STBIW_ZLIB_COMPRESS compress
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

#define STBI_FAILURE_USERMSG
#define STB_IMAGE_IMPLEMENTATION
#include <stb/stb_image.h>
