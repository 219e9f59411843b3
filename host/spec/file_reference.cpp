#include "host/spec/file_reference.h"

namespace shadekiln {

Image image_of(const FileReference& file) {
  if (file.mesh) throw InputError("a mesh is given where an image is needed");
  return file.image ? *file.image : file.read_with(read_image);
}

}  // namespace shadekiln
