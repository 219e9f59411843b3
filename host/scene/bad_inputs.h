// A swept or drawn file that cannot be used costs only the scenes that need it.
#pragma once

#include "host/job/input_files.h"

namespace shadekiln {

struct BadInput {
  FileReference file;
  std::string reason;
};

/// All that a scene was found to have.
class BadInputs : public InputError {
 public:
  explicit BadInputs(std::vector<BadInput> inputs, std::shared_ptr<const void> loaded = {})
      : InputError("{}", inputs.front().reason),
        inputs_(std::make_shared<const std::vector<BadInput>>(std::move(inputs))),
        loaded_(std::move(loaded)) {}
  BadInputs(const FileReference& file, const InputError& cause)
      : BadInputs(std::vector{BadInput{file, cause.what()}}) {}

  [[nodiscard]] const std::vector<BadInput>& inputs() const { return *inputs_; }
  /// Holds the scene's good assets, so that the cache keeps them for another try.
  [[nodiscard]] const std::shared_ptr<const void>& loaded() const { return loaded_; }

 private:
  std::shared_ptr<const std::vector<BadInput>> inputs_;
  std::shared_ptr<const void> loaded_;
};

}  // namespace shadekiln
