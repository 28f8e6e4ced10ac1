#include "driver/targets/python/fork_server.hpp"

namespace tunedb {

WorkerFiles::WorkerFiles() {
  static const std::map<std::string_view, std::string_view> embedded = {
#include "python_files.inc"
  };
  fs::create_directory(scratch_ / "tunedb");
  for (const auto& [source, text] : embedded) {
    const fs::path path(source);
    const bool is_of_module = path.parent_path().filename() == "tunedb";
    write_file(scratch_ / (is_of_module ? "tunedb" : "") / path.filename(), text);
  }
}

}  // namespace tunedb
