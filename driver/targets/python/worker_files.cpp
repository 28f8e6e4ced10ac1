#include "driver/targets/python/fork_server.hpp"

#include <map>

namespace tunedb {

std::string python_program() {
  const std::string named = environment("TUNEDB_PYTHON");
  return named.empty() ? "python3" : named;
}

void write_python_files(const fs::path& folder) {
  static const std::map<std::string_view, std::string_view> embedded = {
#include "python_files.inc"
  };
  fs::create_directories(folder / "tunedb");
  for (const auto& [source, text] : embedded) {
    const fs::path path(source);
    const bool is_of_module = path.parent_path().filename() == "tunedb";
    write_file(folder / (is_of_module ? "tunedb" : "") / path.filename(), text);
  }
}

}  // namespace tunedb
