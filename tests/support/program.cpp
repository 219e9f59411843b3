#include "tests/support/program.h"

#include <sys/wait.h>

#include <fstream>

#include "host/base/files.h"

namespace shadekiln {

Outcome ProgramTest::shadekiln(const std::string& arguments, const std::string& prefix) {
  const fs::path program = fs::read_symlink("/proc/self/exe").parent_path() / "shadekiln";
  const std::string command = fmt::format("cd '{}' && {} '{}' {} >stdout 2>stderr",
                                          path("").string(), prefix, program.string(), arguments);
  const int status = std::system(command.c_str());
  return {WEXITSTATUS(status), read_file(path("stdout")), read_file(path("stderr"))};
}

std::vector<Json> ProgramTest::manifest(const std::string& dataset) {
  std::vector<Json> entries;
  std::ifstream stream(path(dataset) / "manifest.jsonl");
  for (std::string line; std::getline(stream, line);) entries.push_back(Json::parse(line));
  return entries;
}

}  // namespace shadekiln
