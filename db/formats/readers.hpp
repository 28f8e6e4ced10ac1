#pragma once

#include <vector>

#include "db/reader.hpp"
#include "model/sweep.hpp"

// The readers of other tools' files of text. Each function reads `text`, which is the contents of `path`, and
// throws Error.
namespace tunedb {

// The file is sound JSON, but holds nothing that tunedb reads.
class ForeignJson : public Error {
public:
  using Error::Error;
};

// Tells the format by the contents, and reads the file whole. Throws Error, which lists the formats if it
// is none of them.
std::shared_ptr<Reader> read_text_format(const fs::path& path, const OnDamage& on_damage);

// A file's name without its folder and ending: "a/b.json" and "a/b.json.gz" both give "b".
std::string result_name(const fs::path& path);

// Reads `text`, which `--json` or `--jsonbin` wrote to `path`. Its benchmark is named after the executable.
std::shared_ptr<Reader> read_nvbench_json(const fs::path& path, std::string_view text,
                                          const OnDamage& on_damage);
// Reads the result of `--csv`. That names no executable, so its benchmark is "nvbench".
std::shared_ptr<Reader> read_nvbench_csv(const fs::path& path, std::string_view text);

// What a file of NAME.variant calls its variant, whose parameters NVBench does not know.
inline constexpr std::string_view unnamed_variant = "variant";

// A variant is scored against the base of its own sweep, and NVBench writes each to a file of its own. This
// moves the results of each variant's file into the sweep of a base's file from the same card. Where several
// files hold variants, each variant is named after its file.
void join_variant_files(std::vector<Sweep>& sweeps);

// The JSON files directly in a folder, gzipped or not, sorted. Throws Error.
std::vector<fs::path> json_files_in(const fs::path& folder);

// Reads a folder of JSON files as one. Other programs' JSON is passed over, with a warning.
std::shared_ptr<Reader> read_nvbench_folder(const fs::path& folder, const OnDamage& on_damage,
                                            FolderNaming naming);

// The result of a NAME.variant executable means something only beside that of NAME.base. So if there is one
// among these files and folders, all that NVBench wrote form one group. Any other is a group by itself.
std::vector<std::vector<std::string>> groups_to_read_together(const std::vector<std::string>& paths);
// Reads files and folders as one, so that each variant finds its base.
std::shared_ptr<Reader> read_together(const std::vector<std::string>& paths, const OnDamage& on_damage);

// Reads `text`, the JSON that a Google Benchmark executable wrote to `path`, as a measurement of base. The
// benchmark is named after the executable.
std::shared_ptr<Reader> read_google_benchmark(const fs::path& path, std::string_view text,
                                              const OnDamage& on_damage);

// Kernel Tuner's cache file. It may be open, as Kernel Tuner leaves it while it works or when it is stopped.
std::shared_ptr<Reader> read_kernel_tuner_cache(const fs::path& path, std::string_view text);
// The AutoTuning Association's T4 results, which Kernel Tuner, KTT and tunedb write.
std::shared_ptr<Reader> read_t4(const fs::path& path, std::string_view text);

}  // namespace tunedb
