
#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "db/formats/nvbench_json.hpp"
#include "db/formats/readers.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Holds a reader for each of several files.
class FolderReader : public Reader {
public:
  // `name` replaces that of the file's benchmark, if it is given and the file has only one.
  void add(const std::shared_ptr<Reader>& file, const std::string& name = "") {
    const std::vector<std::string> in_file = file->benchmarks();
    for (const std::string& benchmark : in_file)
      files_[name.empty() || in_file.size() > 1 ? benchmark : name].emplace_back(file, benchmark);
  }

  std::vector<std::string> benchmarks() override { return keys_of(files_); }

  std::vector<Sweep> read(const std::string& benchmark) override {
    std::vector<Sweep> sweeps;
    if (!files_.contains(benchmark)) return sweeps;
    for (const auto& [file, name_in_file] : files_.at(benchmark)) append(sweeps, file->read(name_in_file));
    for (Sweep& sweep : sweeps) sweep.benchmark = benchmark;
    join_variant_files(sweeps);
    return sweeps;
  }

private:
  std::map<std::string, std::vector<std::pair<std::shared_ptr<Reader>, std::string>>> files_;
};

// Whether a file, or one in a folder, holds this text. Searching spares parsing it twice, and a file that
// matches by chance is still read rightly. What cannot be read is reported when it is opened.
bool text_holds(const fs::path& path, std::string_view part) {
  try {
    if (!is_folder(path))
      return !is_database(path) && contains(read_text(path, nvbench::most_json_bytes), part);
    return std::ranges::any_of(json_files_in(path),
                               [&](const fs::path& file) { return text_holds(file, part); });
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<fs::path> json_files_in(const fs::path& folder) {
  std::error_code failure;
  const fs::directory_iterator entries(folder, failure);
  if (failure) throw Error("cannot list {}: {}; check its permissions", folder.string(), failure.message());
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : entries) {
    // macOS leaves a hidden "._NAME.json" beside each file that it copies.
    const std::string name = lowercase(entry.path().filename().string());
    if ((name.ends_with(".json") || name.ends_with(".json.gz")) && !name.starts_with('.') &&
        entry.is_regular_file(failure))
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::shared_ptr<Reader> read_nvbench_folder(const fs::path& folder, const OnDamage& on_damage,
                                            FolderNaming naming) {
  auto reader = std::make_shared<FolderReader>();
  for (const fs::path& path : json_files_in(folder)) {
    try {
      if (is_database(path)) throw ForeignJson("it is a database");
      reader->add(read_text_format(path, on_damage),
                  naming == FolderNaming::by_file ? result_name(path) : "");
    } catch (const ForeignJson&) {
      log::warn("{} is not the JSON of a tool that tunedb reads, and is passed over", path.string());
    } catch (const Error& damage) {
      on_damage(damage);
    }
  }
  if (reader->benchmarks().empty()) {
    throw Error("the folder {} holds no readable JSON of results; name a folder that does, or a file in it",
                folder.string());
  }
  return reader;
}

std::vector<std::vector<std::string>> groups_to_read_together(const std::vector<std::string>& paths) {
  const bool has_variant = paths.size() > 1 && std::ranges::any_of(paths, [](const std::string& path) {
                             return text_holds(path, ".variant\"");
                           });
  std::vector<std::vector<std::string>> groups;
  std::optional<size_t> of_nvbench;
  for (const std::string& path : paths) {
    const bool joins = has_variant && text_holds(path, "\"argv\"");
    if (joins && !of_nvbench) of_nvbench = groups.size();
    if (!joins || *of_nvbench == groups.size()) groups.emplace_back();
    (joins ? groups[*of_nvbench] : groups.back()).push_back(path);
  }
  return groups;
}

std::shared_ptr<Reader> read_together(const std::vector<std::string>& paths, const OnDamage& on_damage) {
  auto reader = std::make_shared<FolderReader>();
  std::set<fs::path> opened;
  for (const std::string& path : paths) {
    try {
      if (opened.insert(fs::weakly_canonical(path)).second) reader->add(open_reader(path, on_damage));
    } catch (const Error& damage) {
      on_damage(damage);
    }
  }
  return reader;
}

}  // namespace tunedb
