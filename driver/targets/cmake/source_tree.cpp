#include "driver/targets/cmake/source_tree.hpp"

#include <algorithm>
#include <array>

#include "util/text.hpp"

namespace tunedb {
namespace {

constexpr size_t most_source_bytes = size_t{256} << 20;

bool names_library_header(std::string_view name, bool is_quoted) {
  const auto starts_with = [&](std::string_view start) { return name.starts_with(start); };
  // A project may well have a folder of its own that is called cuda.
  return std::ranges::any_of(std::array{"cub/", "thrust/", "cuda/std/", "nvbench", "tunedb/"}, starts_with) ||
         (!is_quoted && (starts_with("cuda/") || starts_with("nv/")));
}

}  // namespace

SourceTree::SourceTree(const fs::path& source, const std::vector<std::string>& command,
                       const fs::path& directory)
    : source_(fs::weakly_canonical(directory / source)) {
  for (size_t i = 0; i < command.size(); ++i) {
    for (const auto& [flag, folders] : {std::pair<std::string_view, std::vector<fs::path>*>("-I", &folders_),
                                        {"-iquote", &quote_folders_},
                                        {"-isystem", &system_folders_}}) {
      if (!command[i].starts_with(flag)) continue;
      std::string folder = command[i].substr(flag.size());
      if (folder.empty() && i + 1 < command.size()) folder = command[i + 1];
      folders->push_back(directory / folder.substr(folder.starts_with('=') ? 1 : 0));
    }
  }
}

const std::vector<SourceLine>& SourceTree::lines_of(const fs::path& file) const {
  const auto found = lines_.find(file);
  return found != lines_.end() ? found->second
                               : lines_[file] = source_lines(read_text(file, most_source_bytes));
}

std::optional<fs::path> SourceTree::find(const std::string& name,
                                         const std::vector<fs::path>& folders) const {
  for (const fs::path& folder : folders) {
    std::error_code absent;
    if (fs::is_regular_file(folder / name, absent)) return fs::canonical(folder / name);
  }
  return std::nullopt;
}

Include SourceTree::resolve(const SourceLine& include, const fs::path& includer) const {
  const bool is_quoted = include.operand().starts_with('"');
  if (!is_quoted && include.operand() != "<") return {};
  const size_t start = include.code.find(is_quoted ? '"' : '<');
  const size_t end = include.code.find(is_quoted ? '"' : '>', start + 1);
  if (end == std::string::npos) return {};
  const std::string spelling = include.code.substr(start, end + 1 - start);
  const std::string name = spelling.substr(1, spelling.size() - 2);
  std::optional<fs::path> file;
  if (is_quoted) file = find(name, {includer.parent_path()});
  if (is_quoted && !file) file = find(name, quote_folders_);
  if (!file) file = find(name, folders_);
  if (file) return {spelling, *file, names_library_header(name, is_quoted)};
  return {spelling, find(name, system_folders_).value_or(fs::path()), true};
}

std::set<fs::path> SourceTree::project_files_from(const fs::path& file) const {
  std::set<fs::path> found = {file};
  for (std::vector<fs::path> unread = {file}; !unread.empty();) {
    const fs::path includer = std::move(unread.back());
    unread.pop_back();
    for (const SourceLine& line : lines_of(includer)) {
      if (line.directive() != "include") continue;
      const Include include = resolve(line, includer);
      if (!include.is_library && found.insert(include.file).second) unread.push_back(include.file);
    }
  }
  return found;
}

// Where a macro gives a header's name, any file may be meant that a macro names or that lies beside the
// includer.
std::vector<fs::path> SourceTree::computed_includes(const fs::path& includer) const {
  std::vector<fs::path> files;
  for (const fs::path& file : project_files_from(source_)) {
    for (const SourceLine& line : lines_of(file)) {
      if (line.directive() != "define" || line.tokens.size() < 4) continue;
      SourceLine as_include{.code = line.code, .tokens = {"#", "include", line.tokens[3]}};
      if (fs::path named = resolve(as_include, includer).file; !named.empty())
        files.push_back(std::move(named));
    }
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(includer.parent_path())) {
    const std::string ending = entry.path().extension().string() + ' ';
    if (entry.is_regular_file() && ending.size() > 1 && contains(".h .hh .hpp .hxx .cuh .inc .inl ", ending))
      files.push_back(fs::canonical(entry.path()));
  }
  return files;
}

std::set<fs::path> SourceTree::all_files(const std::set<fs::path>& known) const {
  std::set<fs::path> found = {source_};
  for (std::vector<std::pair<fs::path, bool>> unread = {{source_, false}}; !unread.empty();) {
    const auto [includer, is_in_library] = std::move(unread.back());
    unread.pop_back();
    for (const SourceLine& line : lines_of(includer)) {
      if (line.directive() != "include") continue;
      const Include include = resolve(line, includer);
      const bool is_computed = include.spelling.empty() && !is_in_library;
      const bool is_library = is_in_library || (include.is_library && !is_computed);
      for (const fs::path& file : is_computed ? computed_includes(includer) : std::vector{include.file}) {
        if (file.empty() || (is_library && known.contains(file))) continue;
        if (found.insert(file).second) unread.emplace_back(file, is_library);
      }
    }
  }
  return found;
}

}  // namespace tunedb
