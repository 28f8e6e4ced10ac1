#include "db/reader.hpp"

#include <set>

#include "db/formats/cccl_tables.hpp"
#include "db/formats/readers.hpp"
#include "db/store_parts.hpp"
#include "util/log.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

std::shared_ptr<Reader> open_database(const fs::path& path, const OnDamage& on_damage) {
  // In the midst of a transaction, the header may be ahead of the file.
  const int64_t promised = fs::exists(beside_database(path, "-journal")) ? 0 : size_in_header(path);
  const auto connection = std::make_shared<Connection>(path, Connection::Mode::read);
  try {
    const Layout layout = connection->layout();
    const auto size = static_cast<int64_t>(fs::file_size(path));
    if (promised > size && !fs::exists(beside_database(path, "-wal"))) {
      on_damage(
          Error("{} is cut off after {} of {} bytes, and only what is intact can be read; copy it again",
                path.string(), size, promised));
    }
    if (layout == Layout::tunedb) return read_store(in_present_format(connection), on_damage);
    if (layout == Layout::cccl) return read_cccl_database(connection, on_damage);
    if (layout == Layout::empty)
      throw Error("{} holds no results yet; measure some with `tunedb run`", path.string());
    throw Error("{} is another program's database; name one that tunedb or CCCL's scripts wrote",
                path.string());
  } catch (const SQLite::Exception& cause) {
    throw connection->explain(cause);
  }
}

}  // namespace

void report_damage(const Error& damage) { log::error("{}", damage.what()); }

SharedSweeps Reader::view(const std::string& benchmark) {
  return std::make_shared<const std::vector<Sweep>>(read(benchmark));
}

bool is_database(const fs::path& path) {
  return !is_folder(path) && read_head(path, 15) == "SQLite format 3";
}

std::shared_ptr<Reader> open_reader(const fs::path& path, const OnDamage& on_damage) {
  if (is_folder(path)) return read_nvbench_folder(path, on_damage, FolderNaming::by_executable);
  if (is_database(path)) return open_database(path, on_damage);
  return read_text_format(path, on_damage);
}

Results::Results(const std::vector<std::string>& files, FolderNaming naming) {
  std::set<std::string> names;
  std::set<fs::path> opened;
  for (const std::string& file : files) {
    try {
      if (!opened.insert(fs::weakly_canonical(file)).second) continue;
      const auto reader =
          is_folder(file) ? read_nvbench_folder(file, report_damage, naming) : open_reader(file);
      for (std::string& name : reader->benchmarks()) names.insert(std::move(name));
      readers_.push_back(reader);
    } catch (const Error& damage) {
      if (readers_.empty() && &file == &files.back()) throw;
      report_damage(damage);
    }
  }
  benchmarks_.assign(names.begin(), names.end());
}

std::vector<Sweep> Results::read(const std::string& benchmark) {
  std::vector<Sweep> sweeps;
  for (const auto& reader : readers_) append(sweeps, reader->read(benchmark));
  join_variant_files(sweeps);
  label_revisions(sweeps);
  return sweeps;
}

}  // namespace tunedb
