#include "driver/targets/cmake/linked_files.hpp"

#include <algorithm>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

void add_unless_of_platform(const fs::path& file, std::vector<fs::path>& files) {
  static const Regex of_platform(
      R"((/usr)?/lib(64)?/|.*/(ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.|libnvidia-)"
      R"(|lib(cuda|cudart|cudadevrt|culibos|curand|cublas(Lt)?|cufftw?|cusolver|cusparse|cupti|nvrtc|nvJitLink|nvperf)[._])[^/]*$)");
  const fs::path normal = file.lexically_normal();
  if (fs::is_regular_file(normal) && !of_platform.matches(normal.string()) &&
      std::ranges::count(files, normal) == 0)
    files.push_back(normal);
}

}  // namespace

std::vector<fs::path> linked_files(const std::vector<std::string>& words, const fs::path& directory) {
  static const Regex names_file(R"([^-].*\.(o|a|so(\.[\d.]+)?|ld|lds)$)");
  std::vector<fs::path> folders;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i].starts_with("-L"))
      folders.push_back(directory /
                        (words[i] == "-L" && i + 1 < words.size() ? words[i + 1] : words[i].substr(2)));
  }
  const std::string library_path = environment("LIBRARY_PATH");
  for (const std::string_view folder : split(library_path, ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  folders.emplace_back("/usr/local/lib");
  std::vector<fs::path> files;
  for (const std::string& word : words) {
    if (names_file.matches(word)) add_unless_of_platform(directory / word, files);
    if (!word.starts_with("-l")) continue;
    const std::string name = word.starts_with("-l:") ? word.substr(3) : "lib" + word.substr(2);
    for (const fs::path& folder : folders) {
      for (const char* ending : {"", ".so", ".a"}) add_unless_of_platform(folder / (name + ending), files);
    }
  }
  return files;
}

}  // namespace tunedb
