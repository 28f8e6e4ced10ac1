#include "driver/targets/cmake/build_inputs.hpp"

#include "driver/targets/cmake/recipe.hpp"
#include "driver/targets/cmake/source_tree.hpp"
#include "model/tuning_comments.hpp"
#include "util/error.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

using Words = std::vector<std::string>;

// Folders are left out, so that the checkout can be moved.
std::string without_any_folders(const Words& lines) {
  std::string text;
  for (const std::string& line : lines) {
    for (const std::string_view word : split(line, ' ')) text.append(word.substr(word.rfind('/') + 1)) += ' ';
  }
  return text;
}

// A linker's flags hold folders in more forms than a compiler's, as in -Wl,-rpath,FOLDER.
std::string linker_flags(const Words& words) {
  std::string text;
  for (const std::string& word : words) {
    if (word.starts_with("-L") || contains(word, "-rpath") || word.ends_with(".o")) continue;
    text.append(word.substr(word.rfind('/') + 1)) += ' ';
  }
  return text;
}

// A compiler cache may pose as the compiler, and then runs the next program of that name on PATH.
fs::path real_program(const std::string& name) {
  const std::string path = environment("PATH");
  std::vector<fs::path> candidates;
  if (contains(name, "/")) candidates.emplace_back(name);
  for (const std::string_view folder : split(path, ':'))
    candidates.push_back(folder / fs::path(name).filename());
  for (const fs::path& candidate : candidates) {
    std::error_code absent;
    fs::path real = fs::canonical(candidate, absent);
    if (!absent && fs::is_regular_file(real) && !real.string().ends_with("ccache")) return real;
  }
  return {};
}

// Gathers what is the same for any generator.
class InputGatherer {
public:
  explicit InputGatherer(const fs::path& directory) : directory_(directory) {}

  void add_object(BuildInputs::Output object, const Words& words) {
    Words names = {compiler_of(words)};
    if (fs::path(names.front()).filename().string().starts_with("nvcc")) {
      names.push_back(environment("NVCC_CCBIN").empty() ? "gcc" : environment("NVCC_CCBIN"));
      for (size_t i = 0; i < words.size(); ++i) {
        if (words[i].starts_with("-ccbin=")) names.back() = words[i].substr(7);
        if (words[i] == "-ccbin" && i + 1 < words.size()) names.back() = words[i + 1];
      }
    }
    for (const std::string& name : names) {
      const auto [program, is_new] = real_programs_.try_emplace(name);
      if (is_new) program->second = real_program(name);
      object.inputs.push_back(program->second);
    }
    inputs.outputs.push_back(std::move(object));
  }

  // Adds what a source may include and the files that it says it reads. Base's files must be known by then.
  void add_source(const fs::path& source, const Words& words, bool is_of_variants) {
    if (!fs::is_regular_file(directory_ / source)) return;
    const SourceTree tree(source, words, directory_);
    for (const fs::path& file : tree.project_files_from(tree.source())) add_declared_inputs(file);
    if (!is_of_variants) return;
    if (base_files_.empty()) {
      for (const fs::path& file : inputs.base_files) base_files_.insert(real_path(file));
    }
    append(inputs.other_files, tree.all_files(base_files_));
  }

  // Which files are built here must be known by then.
  void add_link(const Words& words, const fs::path& from, const fs::path& executable) {
    inputs.other_flags += linker_flags(words);
    std::vector<fs::path> files = linked_files(words, from);
    std::erase_if(files, [&](const fs::path& file) {
      return inputs.is_built_here(file) || file.filename().string().starts_with("libtunedb_harness");
    });
    inputs.outputs.push_back({executable, std::move(files)});
  }

  BuildInputs inputs;

private:
  // Thousands of headers lie in a few dozen folders, and resolving a path takes a system call for each part.
  fs::path real_path(const fs::path& file) {
    const auto [folder, is_new] = real_folders_.try_emplace(file.parent_path().string());
    if (is_new) folder->second = fs::weakly_canonical(file.parent_path());
    return folder->second / file.filename();
  }

  void add_declared_inputs(const fs::path& file) {
    for (const std::string& name : declared_inputs(read_file(file))) {
      const fs::path input = file.parent_path() / name;
      if (name.empty() || !fs::exists(input)) {
        throw Error("{}: %INPUT% names '{}', which is not there; give a path from that file's folder",
                    file.string(), one_line(name));
      }
      for (const fs::path& one : fs::is_directory(input) ? files_under(input, "") : std::vector{input})
        inputs.declared_files.push_back(one);
    }
  }

  const fs::path& directory_;
  std::set<fs::path> base_files_;
  std::map<std::string, fs::path> real_folders_;
  std::map<std::string, fs::path> real_programs_;
};

bool is_of_harness(const CompileStep& step) { return contains(step.object, "CMakeFiles/tunedb_harness"); }

// The words of a compile, with those that a response file hides.
Words all_words_of(const CompileStep& step, const BuildDirectory& directory, const Recipe& recipe) {
  if (!recipe.compiles_with_response_file()) return step.words;
  Words words =
      shell_values(join(directory.variables_of(step.object, {"FLAGS", "DEFINES", "INCLUDES"}), " "));
  words.insert(words.begin(), step.words.begin(), step.words.end());
  std::erase_if(words, [](const std::string& word) { return word.ends_with(".rsp"); });
  return words;
}

std::string flags_with_response_files(const Recipe& recipe, const BuildDirectory& directory) {
  std::string flags = recipe.flags();
  if (!recipe.compiles_with_response_file()) return flags;
  for (const std::string& object : recipe.objects())
    flags += without_any_folders(directory.variables_of(object, {"FLAGS", "DEFINES"}));
  return flags;
}

// What a Makefile generator has written down of a target's compiles.
struct MakeFlags {
  explicit MakeFlags(const fs::path& folder) {
    const std::string text = read_file(folder / "flags.make");
    for (const std::string_view line : split(text, '\n')) {
      if (line.starts_with("# compile ")) words.emplace(words.begin(), line.substr(line.find(" with ") + 6));
      if (line.starts_with('#')) continue;
      if (!contains(line, "_INCLUDES =")) flags.append(line);
      append(words, shell_values(line.substr(line.find('=') + 1)));
    }
  }

  std::string flags;
  Words words;  // The compiler, then every flag.
};

}  // namespace

BuildInputs inputs_from_ninja(BuildDirectory& directory, const Recipe& base,
                              const std::optional<Recipe>& variant, const fs::path& executable) {
  InputGatherer gatherer(directory.path());
  BuildInputs& inputs = gatherer.inputs;
  inputs.base_flags = flags_with_response_files(base, directory);
  Words objects = base.objects();
  for (const CompileStep& step : base.library_compiles()) objects.push_back(step.object);
  std::map<std::string, std::vector<fs::path>> inputs_by_object = directory.inputs_of(objects);

  for (const CompileStep& step : base.compiles()) {
    const std::vector<fs::path>& files = inputs_by_object[step.object];
    append(inputs.base_files, files);
    const Words words = all_words_of(step, directory, base);
    gatherer.add_object({directory.path() / step.object, files}, words);
    gatherer.add_source(step.source, words, false);
  }
  for (const CompileStep& step : base.library_compiles()) {
    const Words words = all_words_of(step, directory, base);
    gatherer.add_object({directory.path() / step.object, inputs_by_object[step.object], is_of_harness(step)},
                        words);
    if (!is_of_harness(step)) inputs.other_flags += flags_of(words) + '\n';
  }

  Words link = base.link_words();
  if (base.uses_response_file()) {
    const std::string output = executable.lexically_relative(directory.path());
    append(link, shell_values(join(
                     directory.variables_of(output, {"LINK_FLAGS", "LINK_LIBRARIES", "LINK_PATH"}), " ")));
  }
  std::set<fs::path> built_here(objects.begin(), objects.end());
  if (variant) {
    inputs.other_flags += flags_with_response_files(*variant, directory);
    for (const CompileStep& step : variant->compiles())
      gatherer.add_source(step.source, all_words_of(step, directory, *variant), true);
    for (const CompileStep& step : variant->library_compiles()) {
      if (!built_here.insert(step.object).second) continue;
      inputs.other_flags += flags_of(step.words) + '\n';
      gatherer.add_source(step.source, step.words, true);
    }
    append(link, variant->link_words());
    built_here.insert(variant->objects().begin(), variant->objects().end());
  }
  const std::string made =
      join(base.prerequisites(), "\n") + (variant ? join(variant->prerequisites(), "\n") : "");
  inputs.is_built_here = [top = directory.path(), built_here, made](const fs::path& file) {
    std::error_code absent;
    const fs::path real = fs::weakly_canonical(file, absent).lexically_relative(top);
    return built_here.contains(file.lexically_normal().lexically_relative(top)) ||
           (!real.empty() && contains(made, ' ' + real.string() + ' '));
  };
  gatherer.add_link(link, directory.path(), executable);
  return std::move(inputs);
}

BuildInputs inputs_from_make(const BuildDirectory& directory, const std::string& benchmark, bool has_variants,
                             const fs::path& executable) {
  InputGatherer gatherer(directory.path());
  BuildInputs& inputs = gatherer.inputs;
  const fs::path folder = directory.folder_of(benchmark + ".base");
  const MakeFlags base(folder);
  inputs.base_flags = base.flags;
  for (const fs::path& rule : files_under(folder, ".o.d")) {
    const std::vector<fs::path> files = files_in_dependency_file(rule, directory.path());
    append(inputs.base_files, files);
    gatherer.add_object({fs::path(rule).replace_extension(), files}, base.words);
  }
  const MakeFlags variant = has_variants ? MakeFlags(directory.folder_of(benchmark + ".variant")) : base;
  inputs.other_flags = flags_of(variant.words);
  for (const BuildInputs::Output& object : std::vector(inputs.outputs)) {
    if (!object.inputs.empty()) gatherer.add_source(object.inputs.front(), variant.words, has_variants);
  }
  // Make does not tell how its libraries are built, so they count by their contents.
  inputs.is_built_here = [objects = folder.filename().string()](const fs::path& file) {
    return contains(file.string(), objects);
  };
  gatherer.add_link(shell_values(replace_all(read_file(folder / "link.txt"), "\n", " ")),
                    folder.parent_path().parent_path(), executable);
  return std::move(inputs);
}

}  // namespace tunedb
