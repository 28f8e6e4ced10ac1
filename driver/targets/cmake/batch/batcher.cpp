#include "driver/targets/cmake/batch/batcher.hpp"

#include <algorithm>
#include <vector>

#include "driver/targets/cmake/recipe.hpp"
#include "util/files.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

bool is_writable(std::string_view section) {
  static const Regex writable(R"(\.[lst]?(bss|data)(?!\.rel\.ro)|\*COM\*)");
  return writable.matches(section);
}

// Names that begin with two underscores, and a few more, are the compilers' own.
bool is_harmless(std::string_view variable) {
  static const Regex harmless(
      R"((guard variable for |reference temporary #\d+ for |TLS \w+ function for )?(_INTERNAL_\w+::)?)"
      R"(((std|cub|thrust|cuda|nvbench|fmt|nvtx3)::|__|_ZN?[KL]?\d+__|_[A-Y]|\.|DW\.ref\.|completed\.\d|nvtx|InitializeInjectionNvtx)"
      R"(|tunedb_rename|\(anonymous namespace\)::(__|_nv_)))");
  return harmless.matches(variable.substr(0, 2000)) || !members_named_in(variable).empty();
}

bool changes_whole_process(std::string_view function) {
  static const Regex setter(
      R"(((un)?setenv|putenv|mallopt|fesetround|fesetenv|sched_setaffinity|prctl|omp_set_(?!(nest_)?lock)\w+|\w*set_num_threads\w*)"
      R"(|cudaDeviceSet\w+|cudaSetDeviceFlags|cuCtxSet(?!Current)\w+)(@.*)?$)");
  return setter.matches(function);
}

// The command that prints a compiled file's symbols for `require_no_shared_state`.
std::vector<std::string> symbol_listing_command(const fs::path& file) {
  return {"nm", "--format=sysv", "--demangle", "--no-recurse-limit", file};
}

// The members of a batch share every variable outside their own namespaces. A `static` that the first variant
// sets, or a global that each sets as the program starts, would time one variant under another's name. So
// this throws NotBatchable if the listing has such a variable, or calls for a function that changes the whole
// process. The caches of the standard library, CUDA, CCCL and NVBench are known not to depend on the variant.
void require_no_shared_state(std::string_view listing, const std::string& owner) {
  constexpr size_t columns = 7;  // They are name, value, class, type, size, line and section.
  bool has_symbols = false;
  for (const std::string_view line : split(listing, '\n')) {
    const std::vector<std::string_view> cells = split(line, '|');
    if (cells.size() < columns) continue;
    has_symbols = true;
    const std::string_view name =
        trim(line.substr(0, static_cast<size_t>(cells[cells.size() - columns + 1].data() - line.data()) - 1));
    const std::string_view section = trim(cells.back());
    if (section == "*UND*" && changes_whole_process(name))
      throw NotBatchable("{} calls {}, so one variant could change the process for the others", owner, name);
    if (is_writable(section) && !is_harmless(name)) {
      throw NotBatchable("they would share the variable {} of {}, through which one could change another",
                         one_line(replace_all(name, "guard variable for ", ""), 100), owner);
    }
  }
  if (!has_symbols)
    throw NotBatchable("{} shows no symbols, so it may hold a variable that they would share", owner);
}

// Whether a linked file is one of those libraries, or the harness.
bool is_known_library(const fs::path& file) {
  static const Regex known(R"(libtunedb_harness|(lib)?nvbench|libfmt\.)");
  return known.matches(file.filename().string()) || contains(file.string(), "/nvbench.main.dir/");
}

bool names_any_macro(const SourceTree& tree, const std::set<std::string>& macros) {
  return std::ranges::any_of(tree.project_files_from(tree.source()), [&](const fs::path& file) {
    return std::ranges::any_of(tree.lines_of(file), [&](const SourceLine& line) {
      return std::ranges::any_of(line.tokens,
                                 [&](const std::string& token) { return macros.contains(token); });
    });
  });
}

// A compile's flags, without those that make it base or a variant.
std::string flags_common_to_both(std::vector<std::string> words) {
  std::erase_if(words, [](const std::string& word) {
    return word.starts_with("-DTUNE_BASE") || word == "-include" || word.ends_with(".variant.h");
  });
  return flags_of(words);
}

}  // namespace

Batcher::Batcher(const BuildDirectory& directory, Builder& builder, const Space& space, bool is_for_cpu,
                 bool harness_knows_batches)
    : directory_(directory), builder_(builder), recipe_(builder.variant_recipe()), is_for_cpu_(is_for_cpu) {
  std::set<std::string> macros = {"TUNE_BASE"};
  for (const Parameter& parameter : space.parameters) macros.insert(parameter.macro);
  choose_source(macros);
  for (const std::string& word : step_.words) {
    if (word.starts_with("-flto") || word == "-dlto")
      throw NotBatchable("with {}, tunedb cannot see which variables they would share", word);
  }
  plan_ = plan_batch(SourceTree(step_.source, step_.words, directory.path()), macros);
  const bool has_harness = plan_.framework == BatchPlan::Framework::harness;
  if (has_harness && !harness_knows_batches)
    throw NotBatchable("its copy of the harness is from an earlier tunedb");
  for (const fs::path& file : linked_files(recipe_.link_words(), directory.path())) {
    if (!is_known_library(file) &&
        !contains(recipe_.objects(), file.lexically_relative(directory.path()).string()))
      require_stateless(file, file.filename());
  }
  // On a CPU, the harness's variants each get a process and take turns with base itself. A copy that is
  // compiled with other flags than base's would not be base.
  const auto is_like_base = [&](const CompileStep& base) {
    return flags_common_to_both(base.words) == flags_common_to_both(step_.words);
  };
  wants_copy_of_base_ =
      !(has_harness && is_for_cpu) && std::ranges::any_of(builder.base_recipe().compiles(), is_like_base);
}

void Batcher::choose_source(const std::set<std::string>& macros) {
  std::vector<CompileStep> tuned = recipe_.compiles();
  if (tuned.size() > 1) {
    std::erase_if(tuned, [&](const CompileStep& step) {
      return !names_any_macro(SourceTree(step.source, step.words, directory_.path()), macros);
    });
  }
  if (tuned.size() != 1)
    throw NotBatchable("{} of its sources use the tuned macros, rather than one", tuned.size());
  step_ = tuned.front();
  if (step_.source.ends_with(".c"))
    throw NotBatchable("{} is C, which has no namespaces", fs::path(step_.source).filename().string());
}

Command Batcher::command(const std::vector<MemberMacros>& members, const std::string& header,
                         const fs::path& folder) const {
  const fs::path source = write_batch_source(plan_, members, folder, fs::path(step_.source).extension());
  // A CPU loop's speed depends on where it lies, which would otherwise depend on the members before it.
  const bool aligns = is_for_cpu_ && !step_.source.ends_with(".cu");
  Command command = builder_.command(
      recipe_.with_source(step_.source, source, aligns ? "-falign-functions=64" : ""), header, folder);
  command.keep_stdout = true;
  return command;
}

void Batcher::require_faithful(const fs::path& folder) {
  for (const CompileStep& step : recipe_.compiles()) {
    const fs::path object = recipe_.object_in(folder, step);
    const fs::path dependencies = object.string() + ".d";
    if (!fs::exists(dependencies)) throw NotBatchable("its compiler does not list the headers that it reads");
    for (const fs::path& header : files_in_dependency_file(dependencies, directory_.path())) {
      if (header.parent_path() != folder && checked_files_.insert(header).second)
        require_untuned_header(plan_, fs::weakly_canonical(header));
    }
    require_stateless(object, fs::path(step.source).filename().string() + " or its headers");
  }
}

void Batcher::require_stateless(const fs::path& compiled, const std::string& owner) {
  if (!has_program("nm"))
    throw NotBatchable("there is no nm on PATH to show which variables they would share");
  require_no_shared_state(
      run_process({.arguments = symbol_listing_command(compiled), .keep_stdout = true}).output, owner);
}

}  // namespace tunedb
