#include "driver/targets/cmake/recipe.hpp"

#include <algorithm>

#include "util/regex.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

bool names_output(std::string_view flag) { return flag == "-o" || flag == "-MF" || flag == "-MT"; }

std::string word_after(std::string_view flag, const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, flag);
  return words.end() - found > 1 ? found[1] : "";
}

std::vector<std::string>::const_iterator compiler_among(const std::vector<std::string>& words) {
  const auto first_flag =
      std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); });
  return first_flag == words.begin() ? first_flag : first_flag - 1;
}

// The flag that a path is joined to, as in "-include/x" or "-Wl,--dependency-file=x".
std::string_view flag_before_path(std::string_view word) {
  if (!word.starts_with('-')) return {};
  if (word.starts_with("-include")) return word.substr(0, word.starts_with("-include=") ? 9 : 8);
  return word.substr(0, word.find('=') + 1);
}

// Launchers such as ccache stand before the compiler, so any word before the first flag may be it.
std::string_view line_info_flag(const std::vector<ShellWord>& words) {
  const bool is_cuda = std::ranges::any_of(words, [](const ShellWord& word) {
    return word.value == "cuda" || word.value == "-xcuda" || word.value.ends_with(".cu");
  });
  for (const ShellWord& word : words) {
    if (word.value.starts_with('-')) break;
    const std::string program = fs::path(word.value).filename();
    if (program.starts_with("nvcc")) return "-lineinfo";
    if (program.starts_with("clang") && is_cuda) return "-gline-tables-only";
  }
  return "";
}

void add_unless_of_platform(const fs::path& file, std::vector<fs::path>& files) {
  static const Regex of_platform(
      R"((/usr)?/lib(64)?/|.*/(ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.|libnvidia-)"
      R"(|lib(cuda|cudart|cudadevrt|culibos|curand|cublas(Lt)?|cufftw?|cusolver|cusparse|cupti|nvrtc|nvJitLink|nvperf)[._])[^/]*$)");
  const fs::path normal = file.lexically_normal();
  if (fs::is_regular_file(normal) && !of_platform.matches(normal.string()) && !contains(files, normal))
    files.push_back(normal);
}

}  // namespace

Recipe::Recipe(std::string target, std::string_view commands) : target_(std::move(target)) {
  for (const std::string_view command : split(trim(commands), '\n')) {
    const std::vector<std::string> values = shell_values(command);
    const std::string output = word_after("-o", values);
    // nvcc compiles relocatable device code with -dc.
    const char* const compile_flag = contains(values, "-dc") ? "-dc" : "-c";
    const bool compiles = contains(values, compile_flag);
    const CompileStep step{values, word_after(compile_flag, values), output};
    const bool is_executable = fs::path(output).filename() == target_;
    if (!is_executable && !contains(output, "/" + target_ + ".dir/")) {
      prerequisites_.emplace_back(command);
      if (compiles && output.ends_with(".o")) library_compiles_.push_back(step);
      continue;
    }
    commands_.emplace_back(command);
    outputs_.push_back(output);
    if (compiles) {
      objects_.push_back(output);
      compiles_.push_back(step);
    }
    if (is_executable) {
      executable_ = output;
      link_words_ = values;
    }
    for (const std::string& word : values) {
      reads_header_ = reads_header_ || is_header(word);
      uses_response_file_ = uses_response_file_ || word.ends_with(".rsp") || word.ends_with(".modmap");
      if (word.ends_with(".rsp") && !is_executable) compiles_with_response_file_ = true;
    }
  }
}

bool Recipe::is_header(std::string_view word) const {
  return fs::path(word.substr(flag_before_path(word).size())).filename() == target_ + ".h";
}

std::string flags_of(const std::vector<std::string>& words) {
  std::vector<std::string> kept;
  for (auto word = compiler_among(words); word != words.end(); ++word) {
    const std::string& text = *word;
    if (names_output(text) || text == "-isystem" || text == "-I") {
      if (++word == words.end()) break;
    } else if (!text.starts_with("-I") && !text.starts_with("-isystem")) {
      const size_t path = text.find('/');
      const bool is_absolute =
          path == 0 || (path != std::string::npos && path == flag_before_path(text).size());
      kept.push_back(is_absolute || !text.starts_with('-') || contains(text, "\"/")
                         ? std::string(flag_before_path(text)) + fs::path(text).filename().string()
                         : text);
    }
  }
  return join(kept, " ");
}

std::string compiler_of(const std::vector<std::string>& words) {
  return words.empty() ? "" : *compiler_among(words);
}

std::string Recipe::flags() const {
  std::vector<std::string> all =
      mapped(compiles_, [](const CompileStep& step) { return flags_of(step.words); });
  return join(all, " ");
}

Recipe Recipe::with_words(const std::function<std::string(const ShellWord&)>& spell) const {
  Recipe changed = *this;
  for (std::string& command : changed.commands_) {
    std::vector<std::string> spelled;
    std::ranges::transform(shell_words(command), std::back_inserter(spelled), spell);
    command = join(spelled, " ");
  }
  return changed;
}

Recipe Recipe::with_source(const std::string& source, const fs::path& other, const std::string& flags) const {
  return with_words([&](const ShellWord& word) {
    return word.value == source ? shell_quote(other.string()) + ' ' + flags : std::string(word.spelling);
  });
}

Recipe Recipe::in_checkout(const fs::path& from, const fs::path& to, const fs::path& build_directory) const {
  return with_words([&](const ShellWord& word) {
    const bool moves =
        contains(word.value + '/', from.string() + '/') && !contains(word.value, build_directory.string());
    return moves ? shell_quote(replace_all(word.value, from.string(), to.string()))
                 : std::string(word.spelling);
  });
}

fs::path Recipe::object_in(const fs::path& folder, const CompileStep& step) const {
  const auto number = std::ranges::find(outputs_, step.object) - outputs_.begin();
  return folder / (std::to_string(number) + '-' + fs::path(step.object).filename().string());
}

std::string Recipe::script(const fs::path& build_directory, const fs::path& folder,
                           bool with_line_info) const {
  const auto private_path = [&](const std::string& path) -> std::optional<fs::path> {
    if (path == executable_ || path == build_directory / executable_) return folder / target_;
    // nvcc splits the path of an -include at its spaces, and the part below the build directory has none.
    const bool has_space = contains(folder.string(), " ");
    if (is_header(path))
      return (has_space ? folder.lexically_relative(build_directory) : folder) / (target_ + ".h");
    if (!contains(path, "/" + target_ + ".dir/")) return std::nullopt;
    // Two sources may share a name. Inputs that CMake generated there stay where they are.
    const auto output =
        std::ranges::find_if(outputs_, [&](const std::string& o) { return path.starts_with(o); });
    if (output == outputs_.end() && !path.ends_with(".d")) return std::nullopt;
    return folder / (std::to_string(output - outputs_.begin()) + '-' + fs::path(path).filename().string());
  };
  std::vector<std::string> commands;
  for (const std::string& command : commands_) {
    std::vector<std::string> spelled;
    const std::vector<ShellWord> words = shell_words(command);
    const std::string_view line_flag = with_line_info ? line_info_flag(words) : "";
    for (const ShellWord& word : words) {
      const std::string flag(flag_before_path(word.value));
      if (word.value == "-c" && !line_flag.empty()) spelled.emplace_back(line_flag);
      if (const auto path = private_path(word.value.substr(flag.size()))) {
        spelled.push_back(shell_quote(flag + path->string()));
      } else if (contains(word.value, "$ORIGIN")) {
        const std::string origin = (build_directory / executable_).parent_path();
        spelled.push_back(shell_quote(replace_all(word.value, "$ORIGIN", origin)));
      } else {
        spelled.emplace_back(word.spelling);
      }
    }
    commands.push_back("(" + join(spelled, " ") + ")");
  }
  return join(commands, " && ");
}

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
