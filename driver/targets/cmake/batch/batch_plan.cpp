#include "driver/targets/cmake/batch/batch_plan.hpp"

#include <algorithm>

#include "driver/targets/cmake/source_text.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t most_body_bytes = size_t{16} << 20;

using Names = std::set<std::string>;

bool names_any(const SourceLine& line, const Names& names) {
  return std::ranges::any_of(line.tokens, [&](const std::string& token) { return names.contains(token); });
}

bool calls_any(const SourceLine& line, const Names& functions) {
  const std::vector<std::string>& tokens = line.tokens;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const bool is_member = i > 0 && (tokens[i - 1] == "." || tokens[i - 1] == "->");
    if (!is_member && tokens[i + 1] == "(" && functions.contains(tokens[i])) return true;
  }
  return false;
}

bool is_pragma_once(const SourceLine& line) {
  return line.directive() == "pragma" && line.operand() == "once";
}

// These would reach the shared headers in a single build, and the later variants in a batch.
bool changes_code_generation(const SourceLine& line) {
  static const Names words = {"optimize", "target", "pack", "STDC", "attribute", "fp", "float_control"};
  return line.directive() == "pragma" && line.operand() != "omp" && names_any(line, words);
}

// Goes through a source in the preprocessor's order, and decides at each #include whether the header is
// repeated or shared.
class Flattener {
public:
  // A header that calls one of `functions` is repeated, because the body's overloads must be found from it.
  Flattener(const SourceTree& tree, Names tuned, Names functions)
      : tree_(tree), tuned_(std::move(tuned)), functions_(std::move(functions)) {
    plan.tuned_macros = tuned_;
    repeat(tree.source(), false, false);
  }

  BatchPlan plan;
  Declarations declarations;

private:
  // The state of one file that is being repeated.
  struct OpenFile {
    const fs::path& path;
    bool follows_code;
    std::vector<bool> is_tuned;  // For each open #if, whether it or one around it depends on the variant.
  };

  void emit_both(const std::string& text) {
    plan.body += text;
    plan.skeleton += text;
  }

  void mark_place(const fs::path& file, size_t line) {
    plan.body += fmt::format("#line {} \"{}{}\"\n", line, BatchPlan::tag_mark, file.string());
  }

  void repeat(const fs::path& file, bool is_under_tuned_condition, bool follows_code) {
    if (file.string().find_first_of("\"\\\n") != std::string::npos)
      throw NotBatchable("the path of {} cannot stand in a #line", file.filename().string());
    if (plan.body.size() > most_body_bytes) throw NotBatchable("too much of it depends on the variant");
    const bool is_once = std::ranges::any_of(tree_.lines_of(file), is_pragma_once);
    if (is_once && (included_for_certain_.contains(file) || shared_.contains(file))) return;
    if (open_conditions_ == 0) included_for_certain_.insert(file);
    if (is_once) {
      const size_t number = once_numbers_.try_emplace(file, once_numbers_.size()).first->second;
      plan.macros.insert(fmt::format("TUNEDB_ONCE_{}", number));
      emit_both(fmt::format("#ifndef TUNEDB_ONCE_{0}\n#define TUNEDB_ONCE_{0}\n", number));
    }
    being_repeated_.push_back(file);
    OpenFile open{file, follows_code, {is_under_tuned_condition}};
    mark_place(file, 1);
    for (const SourceLine& line : tree_.lines_of(file)) {
      if (line.is_directive()) {
        add_directive(line, open);
      } else {
        add_code(line, open);
      }
    }
    being_repeated_.pop_back();
    if (is_once) emit_both("#endif\n");
  }

  void add_code(const SourceLine& line, OpenFile& open) {
    open.follows_code = open.follows_code || !line.tokens.empty();
    declarations.add(line);
    plan.defines_nvbench_main = plan.defines_nvbench_main || names_any(line, {"NVBENCH_MAIN"});
    plan.body += line.text;
  }

  void add_directive(const SourceLine& line, OpenFile& open) {
    const std::string_view word = line.directive();
    const size_t next_line = line.number + static_cast<size_t>(std::ranges::count(line.text, '\n'));
    if (word.starts_with("include") || is_pragma_once(line)) {
      if (!is_pragma_once(line)) add_include(line, open);
      return mark_place(open.path, next_line);
    }
    if (changes_code_generation(line))
      throw NotBatchable("{} has `{}`, which would reach other variants", open.path.filename().string(),
                         trim(line.code));
    plan.body += line.text;
    if (word.starts_with("if")) {
      open.is_tuned.push_back(open.is_tuned.back() || names_any(line, tuned_));
      ++open_conditions_;
    } else if (word.starts_with("el") || word == "endif") {
      open.is_tuned.back() = open.is_tuned.back() || names_any(line, tuned_);
      if (word == "endif" && open.is_tuned.size() > 1) {
        open.is_tuned.pop_back();
        --open_conditions_;
      }
      // A #line in the branch that was skipped has had no effect.
      mark_place(open.path, next_line);
    } else if (word == "define" || word == "undef") {
      plan.macros.emplace(line.operand());
      if (open.is_tuned.back() || names_any(line, tuned_)) tuned_.emplace(line.operand());
    } else {
      return;
    }
    plan.skeleton += line.code + '\n';
  }

  bool depends_on_variant(const fs::path& header) const {
    return std::ranges::any_of(tree_.project_files_from(header), [&](const fs::path& file) {
      return std::ranges::any_of(tree_.lines_of(file), [&](const SourceLine& line) {
        return names_any(line, tuned_) || calls_any(line, functions_);
      });
    });
  }

  void add_include(const SourceLine& line, const OpenFile& open) {
    const Include include = tree_.resolve(line, open.path);
    if (include.spelling.empty() || line.directive() != "include") {
      throw NotBatchable("{} has `{}`, whose header tunedb cannot find by reading",
                         open.path.filename().string(), trim(line.code));
    }
    if (contains(being_repeated_, include.file)) return;
    // A header that comes after code may use that code, or stand inside it.
    if (!include.is_library &&
        (open.is_tuned.back() || open.follows_code || depends_on_variant(include.file)))
      return repeat(include.file, open.is_tuned.back(), open.follows_code);
    if (!include.is_library && open_conditions_ == 0) shared_.merge(tree_.project_files_from(include.file));
    if (shared_spellings_.insert(include.spelling).second)
      plan.tuned_macros.insert(tuned_.begin(), tuned_.end());
    // The batch's source lies elsewhere, so a header beside the includer would not be found by its name.
    const bool needs_path = include.spelling.starts_with('"') && !include.file.empty();
    // Every member's skeleton comes by here, and the header may have no guard of its own.
    plan.skeleton += fmt::format(
        "#ifndef TUNEDB_SHARED_{0}\n#define TUNEDB_SHARED_{0}\n{1}#include {2}\n{3}#endif\n",
        shared_includes_++, BatchPlan::before_shared_mark,
        needs_path ? '"' + include.file.string() + '"' : include.spelling, BatchPlan::after_shared_mark);
  }

  const SourceTree& tree_;
  Names tuned_;
  Names functions_;
  Names shared_spellings_;
  std::set<fs::path> shared_;
  std::set<fs::path> included_for_certain_;
  std::vector<fs::path> being_repeated_;
  std::map<fs::path, size_t> once_numbers_;
  size_t shared_includes_ = 0;
  int open_conditions_ = 0;
};

BatchPlan::Framework framework_of(const SourceTree& tree, const std::set<fs::path>& project_files) {
  for (const fs::path& file : project_files) {
    for (const SourceLine& line : tree.lines_of(file)) {
      if (line.directive() != "include") continue;
      const std::string spelling = tree.resolve(line, file).spelling;
      if (contains(spelling, "tunedb/bench.hpp") || contains(spelling, "tunedb/cuda.cuh"))
        return BatchPlan::Framework::harness;
      if (spelling.find("nvbench") == 1) return BatchPlan::Framework::nvbench;
    }
  }
  throw NotBatchable("it includes neither tunedb's harness nor NVBench");
}

}  // namespace

BatchPlan plan_batch(const SourceTree& tree, const std::set<std::string>& macros) {
  std::set<fs::path> project_files = tree.project_files_from(tree.source());
  const BatchPlan::Framework framework = framework_of(tree, project_files);
  // Each header that is repeated may declare functions that draw in another.
  for (Names functions;;) {
    Flattener flattener(tree, macros, functions);
    if (flattener.declarations.functions.contains("main")) throw NotBatchable("it has a main() of its own");
    const size_t known_before = functions.size();
    functions.merge(flattener.declarations.functions);
    if (functions.size() > known_before) continue;
    BatchPlan plan = std::move(flattener.plan);
    plan.framework = framework;
    plan.namespaces = std::move(flattener.declarations.namespaces);
    plan.project_files = std::move(project_files);
    if (framework == BatchPlan::Framework::harness) plan.namespaces.insert({"tunedb", "tunedb::bench"});
    return plan;
  }
}

void require_untuned_header(const BatchPlan& plan, const fs::path& header) {
  if (plan.project_files.contains(header) || !fs::is_regular_file(header)) return;
  const std::string text = read_file(header);
  for (const std::string& macro : plan.tuned_macros) {
    if (!contains(text, macro)) continue;
    if (std::ranges::none_of(source_lines(text),
                             [&](const SourceLine& line) { return names_any(line, {macro}); }))
      continue;
    throw NotBatchable("{}, which all variants would share, uses {}, which differs between them",
                       header.filename().string(), macro);
  }
}

}  // namespace tunedb
