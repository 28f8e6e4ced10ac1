#include <ostream>

#include "cli/commands.hpp"
#include "db/import.hpp"
#include "query/commits.hpp"
#include "query/range_finder.hpp"
#include "service/access.hpp"
#include "service/pages/pages.hpp"
#include "service/sender.hpp"
#include "service/server.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/scratch_directory.hpp"

// The commands that show results to others: report, serve and push.
namespace tunedb::cli {
namespace {

Flags token_flags() {
  return {{"--token-file", "FILE", "The file that holds the token (default: TUNEDB_TOKEN holds it)"}};
}

// Empty if none is given.
std::string token_of(const Context& context) {
  const Arguments& arguments = context.arguments;
  return service::read_token(arguments.has("--token-file") ? context.path(arguments.text("--token-file"))
                                                           : "");
}

int write_html_report(Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.text("--output").empty())
    throw UsageError("report needs a file to write; add --output report.html");
  const size_t top = arguments.count("--top").value_or(100);
  const fs::path target = context.new_file(arguments.text("--output"));
  const std::vector<std::string> files = context.files();
  const Query query = context.query_of_allowed();
  std::optional<std::pair<Side, Side>> sides;
  if (files.size() == 2)
    sides.emplace(Side{context.open({files[0]}), query.origin}, Side{context.open({files[1]}), query.origin});
  StagedFile staged(target);
  write_file(staged.path(), service::offline_report(query, files, sides, top));
  staged.commit();
  context.out << target.string() << '\n';
  return 0;
}

int serve_results(Context& context) {
  const Arguments& arguments = context.arguments;
  const std::string host = arguments.text("--host", "127.0.0.1");
  const auto port = static_cast<int>(arguments.count("--port", 0, 65535).value_or(8080));
  const size_t most_mebibytes = arguments.count("--max-upload", 1, 1 << 20).value_or(1024);
  const service::Access access(host, token_of(context), arguments.has("--public-read"));
  const std::vector<std::string> files =
      arguments.operands.empty() ? std::vector<std::string>{context.database()} : context.files();
  for (const std::string& file : files) {
    if (!fs::exists(file)) log::warn("there is no {} yet; its results are shown once there are some", file);
  }
  // So that a database that cannot take pushes is found out now.
  if (access.takes_pushes()) open_store(files.front());

  LiveResults results(files, [directory = context.directory()](const Sweep& s) {
    return RangeFinder(directory).ranges_of(s);
  });
  results.refresh();
  service::Site site(results);
  service::Inbox inbox(files.front(), most_mebibytes << 20);
  service::serve(host, port, access, results, site, inbox, [&](const std::string& url) {
    log::note("serving {}; {}; {}", files.front(),
              access.is_open_to_read() ? "reading needs no token" : "reading needs the token",
              access.takes_pushes() ? "pushes need the token" : "pushes are refused, as no token is set");
    context.out << url << '\n' << std::flush;
  });
  return 0;
}

// One moment of the files as one plain database, although a sweep may be writing to them.
void gather_for_push(const Context& context, const std::vector<std::string>& files, const fs::path& upload) {
  const ImportOptions options = import_options(context);
  Store store(upload);
  store.describe_run(invocation_of(context));
  if (import_files(store, files, options).trials == 0)
    throw Error("there are no results to push; measure some with `tunedb run`, or widen the selection");
}

int push_results(Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.operands.empty())
    throw UsageError("push needs the service's address, such as http://host:8080");
  const std::string& url = arguments.operands.front();
  const service::Sender sender(url, token_of(context), arguments.count("--retries", 0, 1000).value_or(6));
  Output& out = context.output();
  std::vector<std::string> files;
  for (size_t i = 1; i < arguments.operands.size(); ++i) files.push_back(context.path(arguments.operands[i]));
  if (files.empty()) files.push_back(context.database());
  for (const std::string& file : files) read_head(file, 0);

  const InterruptScope interrupts;
  const size_t limit = sender.ask_limit();
  const ScratchDirectory folder;
  const fs::path upload = folder / "push.db";
  gather_for_push(context, files, upload);
  if (fs::file_size(upload) > limit) {
    throw Error(
        "the results take {} MiB, over the service's limit of {}; push less with -R, or serve with a larger "
        "--max-upload",
        (fs::file_size(upload) >> 20) + 1, limit >> 20);
  }
  const ImportCounts counts = sender.send(upload);
  out.columns(import_columns({"url", "Service"}));
  out.row(import_row(url, counts));
  return 0;
}

}  // namespace

CommandSpec report_command() {
  Flags reading = reading_flags();
  std::erase_if(reading, [](const Flag& flag) { return flag.key() == "--format"; });
  return {
      .name = "report",
      .operands = "[FILE...]",
      .summary = "Write the overview, leaderboards, charts and a comparison of two files as one offline page",
      .flags = Flags{{"--output", "FILE", "The page to write"},
                     {"--force", "", "Replace that file even if it is a database"},
                     {"--top", "N", "How many variants to list for each workload (default: 100)"}} +
               reading,
      .examples = {"tunedb report --output report.html",
                   "tunedb report before.db after.db --output change.html"},
      .run = write_html_report};
}

CommandSpec serve_command() {
  return {.name = "serve",
          .operands = "[FILE...]",
          .summary = "Serve pages and an API that follow the results, and take pushes into the first file",
          .flags = Flags{{"--host", "ADDRESS", "Where to listen (default: 127.0.0.1, this machine only)"},
                         {"--port", "N", "The port; 0 takes a free one (default: 8080)"},
                         {"--public-read", "", "Let other machines read without the token"},
                         {"--max-upload", "MIB", "Refuse a larger push (default: 1024)"}} +
                   token_flags() + place_flags(),
          .examples = {"tunedb serve", "tunedb serve --db team.db --host 0.0.0.0 --token-file token.txt"},
          .run = serve_results};
}

CommandSpec push_command() {
  return {.name = "push",
          .operands = "URL [FILE...]",
          .summary = "Send results to a running `tunedb serve`; doing it twice adds nothing",
          .flags =
              Flags{{"--retries", "N", "How often to try again after a failure that may pass (default: 6)"}} +
              storing_flags() + token_flags() + selection_flags() + origin_flags("--from-revision") +
              format_flags() + place_flags(),
          .examples = {"tunedb push http://host:8080 --token-file token.txt",
                       "tunedb push http://host:8080 result.json --revision v3.2"},
          .run = push_results};
}

}  // namespace tunedb::cli
