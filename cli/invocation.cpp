#include "cli/commands.hpp"

#include <random>

#include "query/commits.hpp"
#include "util/process.hpp"
#include "util/shell.hpp"

namespace tunedb::cli {
namespace {

RunRecord invocation_at(const Context& context, Commit commit) {
  std::random_device random;
  return {.key = fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random()),
          .started = wall_clock(),
          .command = context.command_line,
          .host = host_name(),
          .commit = std::move(commit),
          .arguments = shell_command(context.arguments.passed_on)};
}

}  // namespace

RunRecord invocation_of(const Context& context) {
  if (const auto told = told_commit(context)) return invocation_at(context, *told);
  const auto repository = context.arguments.has("--revision") ? repository_of(context) : std::nullopt;
  const auto named = repository ? repository->find(context.arguments.text("--revision")) : std::nullopt;
  return invocation_at(context, named ? recorded_commit(*repository, *named) : Commit{});
}

RunRecord measuring_invocation_of(const Context& context) {
  const auto told = context.arguments.has("--commit") ? told_commit(context) : std::nullopt;
  return invocation_at(context, told ? *told : checked_out_commit(context));
}

}  // namespace tunedb::cli
