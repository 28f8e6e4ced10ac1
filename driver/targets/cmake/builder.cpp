#include "driver/targets/cmake/builder.hpp"

#include <algorithm>

#include "driver/processes/diagnosis.hpp"
#include "model/samples.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/log.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// The registers of relocatable device code are settled only when it is linked.
bool compiles_final_kernels(std::string_view compilers_and_flags) {
  const std::vector<std::string_view> words = split(compilers_and_flags, ' ');
  const auto is_relocatable = [](std::string_view word) {
    return word == "-dc" || word == "-rdc=true" || word == "--relocatable-device-code=true" ||
           word == "-dlto";
  };
  return contains(compilers_and_flags, "nvcc") && std::ranges::none_of(words, is_relocatable);
}

}  // namespace

Builder::Builder(BuildDirectory& directory, std::string benchmark, const Space& space, unsigned jobs)
    : directory_(directory), benchmark_(std::move(benchmark)), jobs_(jobs) {
  const bool has_variants = !space.parameters.empty();
  if (directory.uses_ninja()) base_recipe_ = directory.recipe(base_);
  if (directory.uses_ninja() && has_variants) variant_recipe_ = directory.recipe(variant_);
  const auto read_inputs = [&] {
    return base_recipe_ ? inputs_from_ninja(directory, *base_recipe_, variant_recipe_, base_executable())
                        : inputs_from_make(directory, benchmark_, has_variants, base_executable());
  };
  FileDigests digests;
  BuildInputs inputs = read_inputs();
  if (!directory.answers.are_replayed()) {
    BuildRecord record(directory.path());
    if (record.remove_stale_outputs(inputs, digests)) {
      log::note("building {} again, because something that it is built from has changed", base_);
      if (const Exit exit = directory.build({base_}, jobs); !exit.succeeded())
        throw Error("{} no longer builds: {}; mend that, and run again", base_, build_failure_cause(exit));
      inputs = read_inputs();
    }
    record.update(inputs, digests);
  }
  remember_base_build_time(directory.build_time(base_));
  has_ptxas_report_ = compiles_final_kernels(
      base_recipe_ ? inputs.base_flags
                   : replace_all(read_file(directory.folder_of(base_) / "flags.make"), "\n", " "));
  find_base_kernels();
  fingerprint_.emplace(std::move(inputs), space, digests);
  std::error_code absent;
  std::string build = fmt::format("{} {}", fingerprint_->value(),
                                  fs::last_write_time(base_executable(), absent).time_since_epoch().count());
  if (directory.answers.answer("build " + base_, [&] { return build; }) != build)
    throw Error(
        "{} was edited or built again since `tunedb submit`, or has another compiler here; submit again",
        benchmark_);
}

Builder::Builder(BuildDirectory& directory, const Sweep& named, const PrivateBase& base)
    : directory_(directory), benchmark_(named.benchmark), private_folder_(directory.new_folder()) {
  const auto with_sources = [&](const Recipe& recipe) {
    return base.worktree.empty()
               ? recipe
               : recipe.in_checkout(base.checkout, base.worktree, fs::canonical(directory.path()));
  };
  if (!named.space->parameters.empty()) variant_recipe_ = with_sources(directory.recipe(variant_));
  const Recipe whole = directory.recipe(base_);
  const std::string& source = whole.compiles().front().source;
  const fs::path header = *private_folder_ / "types.h";
  write_file(header, base.macros);
  base_recipe_ = with_sources(whole.with_source(
      source, source, shell_quote("-include" + header.lexically_relative(directory.path()).string())));
  log::status_line("building " + base_);
  const Exit exit = run_process(command(std::nullopt, private_folder_->path()));
  if (!exit.succeeded()) throw base_build_error(named, exit, directory.path());
}

fs::path Builder::base_executable() const {
  return (private_folder_ ? private_folder_->path() : directory_.path() / "bin") / base_;
}

void Builder::require_same_sources() {
  if (!fingerprint_ || fingerprint_->still_holds()) return;
  throw Error(
      "the sources of {} were edited while it was measured; run again for a new revision, or undo the edit "
      "to go on with this one",
      benchmark_);
}

// The time is kept beside the moment at which the executable was made, so it holds for that build alone.
void Builder::remember_base_build_time(double seconds) const {
  if (!known(seconds) || directory_.answers.are_replayed() || private_folder_) return;
  write_file(build_time_file(), fmt::format("{} {}", change_time(base_executable()), seconds));
}

double Builder::known_base_build_time() const {
  if (const double seen = directory_.build_time(base_); known(seen) || !fs::exists(build_time_file()))
    return seen;
  const std::string text = read_file(build_time_file());
  const std::string start = fmt::format("{} ", change_time(base_executable()));
  return text.starts_with(start) ? parse_real(text.substr(start.size())).value_or(unknown) : unknown;
}

// As the build time is, the report is kept for the present executable alone.
void Builder::remember_base_kernels(const std::string& ptxas_text) {
  base_kernels_ = parse_ptxas_report(ptxas_text);
  if (directory_.answers.are_replayed()) return;
  StagedFile staged(ptxas_file());
  write_file(staged.path(), fmt::format("{}\n{}", change_time(base_executable()), ptxas_text));
  staged.commit();
}

void Builder::find_base_kernels() {
  if (!has_ptxas_report_) return;
  const std::vector<std::string> seen = directory_.ptxas_texts(base_);
  const size_t objects =
      base_recipe_ ? base_recipe_->objects().size() : files_under(directory_.folder_of(base_), ".o").size();
  if (seen.size() == objects) return remember_base_kernels(join(seen, ""));
  if (!fs::exists(ptxas_file())) return;
  const std::string kept = read_file(ptxas_file());
  if (kept.starts_with(fmt::format("{}\n", change_time(base_executable()))))
    base_kernels_ = parse_ptxas_report(kept);
}

const PtxasReport& Builder::base_kernels(bool may_compile) {
  static const PtxasReport none;
  if (has_ptxas_report_ && !base_kernels_ && may_compile) rebuild_base();
  return base_kernels_ ? *base_kernels_ : none;
}

double Builder::base_build_time() {
  const double seen = known_base_build_time();
  return known(seen) ? seen : rebuild_base();
}

double Builder::rebuild_base() {
  const auto folder = directory_.new_folder();
  Exit exit;
  if (base_recipe_ && base_recipe_->is_separable()) {
    Command compile = command(std::nullopt, folder->path());
    if (has_ptxas_report_) ask_for_ptxas_report(compile);
    keep_both_streams(compile);
    exit = run_process(compile);
    exit.log = without_ptxas_report(exit.output);
  } else {
    for (const fs::path& object : files_under(directory_.folder_of(base_), ".o")) fs::remove(object);
    exit = directory_.build({base_}, 1);
    exit.output = join(directory_.ptxas_texts(base_), "");
  }
  if (exit.succeeded()) {
    remember_base_build_time(exit.seconds);
    if (has_ptxas_report_) remember_base_kernels(exit.output);
    return exit.seconds;
  }
  throw_if_disk_is_full(exit, folder->path());
  throw Error("{} no longer builds: {}; mend that, and run again", base_, build_failure_cause(exit));
}

void Builder::examine_variant() {
  bool reads_header = false;
  if (directory_.uses_ninja()) {
    if (!variant_recipe_) variant_recipe_ = directory_.recipe(variant_);
    reads_header = variant_recipe_->reads_header() ||
                   (variant_recipe_->uses_response_file() &&
                    contains(read_file(directory_.path() / "build.ninja"), variant_ + ".h"));
  } else {
    reads_header = contains(read_file(directory_.folder_of(variant_) / "flags.make"), variant_ + ".h");
  }
  if (!reads_header) {
    throw Error("{0} is not compiled with -include{1}/{0}.h, so each variant would be base; add that flag",
                variant_, directory_.path().string());
  }
  side_by_side_ = variant_recipe_ && variant_recipe_->is_separable();
  if (!*side_by_side_) {
    log::warn(
        "variants are built one at a time; Ninja builds them side by side, without response files and with "
        "CMAKE_CXX_SCAN_FOR_MODULES=OFF");
    return;
  }
  const auto is_built_with_base = [&](const std::string& command) {
    return contains(base_recipe_->prerequisites(), command);
  };
  // Only its libraries are wanted here, so the header that happens to be in place may well fail.
  if (!std::ranges::all_of(variant_recipe_->prerequisites(), is_built_with_base))
    directory_.build({variant_}, jobs_);
}

bool Builder::builds_side_by_side() {
  if (!side_by_side_) examine_variant();
  return *side_by_side_;
}

Command Builder::command(const std::optional<std::string>& header, const fs::path& folder,
                         bool with_line_info) {
  std::string script;
  if (header) write_file(folder / (variant_ + ".h"), *header);
  const std::optional<Recipe>& recipe = header ? variant_recipe_ : base_recipe_;
  if (header ? builds_side_by_side() : recipe && recipe->is_separable()) {
    script = recipe->script(directory_.path(), folder, with_line_info);
  } else if (header) {
    // With no object left, no clock can make the build tool think it is up to date.
    for (const fs::path& object : files_under(directory_.folder_of(variant_), ".o")) fs::remove(object);
    script = fmt::format("{} && {} && {}", shell_command({"cp", folder / (variant_ + ".h"), variant_ + ".h"}),
                         shell_command(directory_.build_arguments({variant_}, 1)),
                         shell_command({"mv", "bin/" + variant_, folder}));
  } else {
    script = shell_command({"cp", base_executable(), folder});
  }
  return script_command(script, folder);
}

Command Builder::command(const Recipe& recipe, const std::string& header, const fs::path& folder) const {
  write_file(folder / (variant_ + ".h"), header);
  return script_command("exec 2>&1\n" + recipe.script(directory_.path(), folder), folder);
}

Command Builder::script_command(const std::string& script, const fs::path& folder) const {
  // The script is a file, because one argument may hold only 128 KiB.
  write_file(folder / "build.sh", script + '\n');
  return directory_.command({"/bin/sh", folder / "build.sh"}, folder);
}

}  // namespace tunedb
