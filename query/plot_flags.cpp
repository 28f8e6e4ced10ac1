#include "query/plot_flags.hpp"

#include <set>

#include "util/log.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace tunedb::query {
namespace {

// Letters, digits, dots and hyphens, with one underscore for each run of anything else.
std::string file_name_part(std::string_view name) {
  constexpr size_t most_bytes = 150;
  std::string part;
  bool has_gap = false;
  for (const char c : name) {
    const bool is_kept = is_word_character(c, ".-");
    if (is_kept && has_gap && !part.empty() && c != '-' && part.back() != '-') part += '_';
    if (is_kept) part += c;
    has_gap = !is_kept;
  }
  return part.empty() ? "chart" : part.substr(0, most_bytes);
}

}  // namespace

Flags plot_flags() {
  return {{"--plot", "FILE", "Write a chart: .svg, .png or .pdf. Several become FILE-name.ext"},
          {"--dark", "", "Draw charts on a dark background"}};
}

Plots::Plots(Context& context, const std::string& default_file)
    : context_(context), file_(context.arguments.text("--plot", default_file)) {
  if (!are_wanted() && !context.arguments.has("--plot")) {
    if (context.arguments.has("--dark")) throw UsageError("--dark is for charts; add --plot FILE");
    return;
  }
  if (!chart::format_of(file_)) {
    throw UsageError("--plot cannot be '{}'; give a file name that ends in .svg, .png or .pdf",
                     one_line(file_.string()));
  }
  const fs::path folder = context.path(file_).parent_path();
  if (!folder.empty() && !fs::is_directory(folder))
    throw Error("there is no directory {} for the chart; make it, or change --plot", folder.string());
}

void Plots::add(chart::Charts charts) { chart::append(charts_, std::move(charts)); }

std::vector<fs::path> Plots::paths() const {
  if (charts_.size() == 1) return {context_.new_file(file_)};
  std::vector<fs::path> all;
  std::set<std::string> taken;  // in lower case, since some file systems ignore it
  for (const chart::Chart& one : charts_) {
    const std::string part = file_name_part(one.name);
    std::string name = part;
    for (int twin = 2; !taken.insert(lowercase(name)).second; ++twin) name = fmt::format("{}-{}", part, twin);
    all.push_back(context_.new_file(file_.parent_path() / fmt::format("{}-{}{}", file_.stem().string(), name,
                                                                      file_.extension().string())));
  }
  return all;
}

void Plots::write(const std::string& error_if_empty) {
  if (!are_wanted()) return;
  try {
    if (charts_.empty()) throw Error("{}", error_if_empty);
    const std::vector<fs::path> files = paths();
    const chart::Theme theme = context_.arguments.has("--dark") ? chart::Theme::dark : chart::Theme::light;
    parallel_for(files.size(), [&](size_t i) {
      const std::string contents = chart::render(charts_[i], *chart::format_of(file_), theme);
      StagedFile staged(files[i]);
      write_file(staged.path(), contents);
      staged.commit();
    });
    Output& out = context_.output();
    for (const fs::path& file : files) {
      if (out.is_for_people()) {
        out.item(file.string());
      } else {
        log::note("wrote {}", file.string());
      }
    }
  } catch (const Error& cause) {
    log::error("{}", cause.what());
  }
}

}  // namespace tunedb::query
