#include "driver/targets/cmake/variant_compiler.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

#include "db/formats/nvbench_namesakes.hpp"
#include "driver/engine/recorder.hpp"
#include "driver/processes/diagnosis.hpp"
#include "driver/targets/cmake/batch/batch_errors.hpp"
#include "driver/targets/cmake/batch/member_kernels.hpp"
#include "model/variant_header.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

using Kind = BuildResult::Kind;

// Each further member adds this share of a single build's time limit to a batch's.
constexpr double timeout_for_each_member = 0.125;

MemberMacros macros_of(const Space& space, const Variant& variant) {
  MemberMacros macros;
  for (size_t i = 0; i < variant.size(); ++i)
    macros.emplace_back(space.parameters[i].macro, text_of(space.parameters[i].value(variant[i])));
  return macros;
}

// The members keep their order in a batch, and the copy of base stands among them.
size_t place_of_member(size_t index, std::optional<size_t> place_of_base) {
  return place_of_base && index >= *place_of_base ? index + 1 : index;
}

}  // namespace

// A request under way. Its compiles run one after another, so that it keeps one core busy.
struct VariantCompiler::Build {
  BuildRequest request;
  OnBuilt on_built;
  std::vector<BuildResult> results;
  std::deque<Members> to_compile;
  // An error in a batch may be the batch's fault. The first member with a new error is therefore built alone,
  // and the others with that error wait here, under the error's text without its numbers.
  std::map<std::string, Members> in_doubt;
  // Two members that failed together for a reason that names neither, with that reason.
  std::vector<std::pair<Members, std::string>> failed_pairs;
  pid_t child = 0;
};

VariantCompiler::VariantCompiler(BuildDirectory& directory, Builder& builder, ProcessPool& pool,
                                 const Sweep& description, bool is_for_cpu, bool harness_knows_batches)
    : directory_(directory),
      builder_(builder),
      pool_(pool),
      description_(description),
      is_for_cpu_(is_for_cpu),
      harness_knows_batches_(harness_knows_batches) {}

VariantCompiler::~VariantCompiler() = default;

bool VariantCompiler::can_batch() {
  if (has_stopped_batching_ || !builder_.builds_side_by_side()) return false;
  try {
    const std::vector<Subbench>& declared = description_.subbenches;
    for (size_t i = 0; !batcher_ && i < declared.size(); ++i) {
      if (nvbench::name_in_executable(declared, i) != declared[i].name)
        throw NotBatchable("two of its sub-benchmarks share the name {}",
                           nvbench::name_in_executable(declared, i));
    }
    if (!batcher_)
      batcher_.emplace(directory_, builder_, *description_.space, is_for_cpu_, harness_knows_batches_);
  } catch (const NotBatchable& cause) {
    stop_batching(cause.what());
  }
  return !has_stopped_batching_;
}

void VariantCompiler::stop_batching(const std::string& reason) {
  if (std::exchange(has_stopped_batching_, true)) return;
  log::note("the variants of {} are built one to a compile, because {}", description_.benchmark, reason);
}

bool VariantCompiler::try_start(const BuildRequest& request, OnBuilt on_built) {
  if (!builder_.builds_side_by_side() && !directory_.lock().try_lock()) return false;
  Members all(request.variants.size());
  std::iota(all.begin(), all.end(), 0);
  go_on(
      builds_.emplace_back(Build{request, std::move(on_built), std::vector<BuildResult>(all.size()), {all}}));
  return true;
}

void VariantCompiler::cancel_all() {
  for (const Build& build : builds_) pool_.cancel(build.child);
  builds_.clear();
}

void VariantCompiler::go_on(Build& build) {
  for (const auto& [pair, cause] : build.failed_pairs) {
    if (std::ranges::all_of(pair, [&](size_t member) { return build.results[member].kind == Kind::built; }))
      stop_batching("variants that build alone fail together: " + cause);
  }
  // What is left then keeps the kind `unbatched`, and is asked for again on all cores.
  if (has_stopped_batching_ && build.results.size() > 1) build.to_compile.clear();
  if (build.to_compile.empty()) {
    const OnBuilt on_built = std::move(build.on_built);
    std::vector<BuildResult> results = std::move(build.results);
    builds_.remove_if([&](const Build& other) { return &other == &build; });
    return on_built(std::move(results));
  }
  const Members members = std::move(build.to_compile.front());
  build.to_compile.pop_front();
  if (members.size() == 1) return compile_alone(build, members.front());
  compile_together(build, members);
}

void VariantCompiler::start(Build& build, Command command, const std::shared_ptr<BuiltProgram>& program,
                            const Members& members, std::function<void(const Exit&)> on_exit) {
  program->executable = builder_.executable(program->folder->path(), false);
  if (builder_.has_ptxas_report()) {
    ask_for_ptxas_report(command);
    keep_both_streams(command);
  }
  command.timeout =
      build.request.timeout * (1 + timeout_for_each_member * static_cast<double>(members.size() - 1));
  build.child =
      pool_.start(command, [this, &build, program, members, on_exit = std::move(on_exit)](Exit exit) {
        directory_.lock().unlock();
        exit.log += without_ptxas_report(exit.output);
        if (!exit.succeeded()) throw_if_disk_is_full(exit, program->folder->path());
        builder_.require_same_sources();
        for (const size_t member : members) {
          BuildResult& result = build.results[member];
          result.seconds += exit.seconds / static_cast<double>(members.size());
          result.batch = members.size();
          result.peak_memory = exit.peak_memory;
          if (was_compiler_killed(exit)) result.kind = Kind::killed;
        }
        if (!was_compiler_killed(exit)) on_exit(exit);
        go_on(build);
      });
}

void VariantCompiler::compile_alone(Build& build, size_t member) {
  const auto program = std::make_shared<BuiltProgram>();
  program->folder = directory_.new_folder();
  program->values = {description_.space->values_of(build.request.variants[member])};
  const std::string header = variant_header(*description_.space, build.request.variants[member],
                                            description_.subbenches, build.request.workload);
  start(build, builder_.command(header, program->folder->path()), program, {member},
        [=, this, &build](const Exit& exit) {
          BuildResult& result = build.results[member];
          result.kind = exit.succeeded() ? Kind::built : exit.timed_out ? Kind::timed_out : Kind::failed;
          result.seconds = exit.seconds;
          result.log = exit.log;
          shorten_log(result.log);
          if (exit.succeeded()) result.runnable = {program};
          program->kernels = {parse_ptxas_report(exit.output)};
          const std::string in_batch =
              std::exchange(result.message, exit.succeeded() ? "" : build_failure_cause(exit));
          if (!in_batch.empty()) settle_doubts(build, member, in_batch);
        });
}

// A member that failed in a batch has been built alone.
void VariantCompiler::settle_doubts(Build& build, size_t member, const std::string& error_in_batch) {
  const BuildResult& alone = build.results[member];
  const std::string error = without_digits(error_in_batch);
  if (alone.kind == Kind::built)
    return stop_batching("a variant that builds alone fails in a batch: " + error_in_batch);
  if (without_digits(alone.message) != error) return;
  confirmed_errors_.insert(error);
  for (const size_t other : build.in_doubt[error]) build.results[other].kind = Kind::failed;
}

void VariantCompiler::compile_together(Build& build, const Members& members) {
  const auto program = std::make_shared<BuiltProgram>();
  program->folder = directory_.new_folder();
  program->is_batch = true;
  std::vector<MemberMacros> macros;
  for (const size_t member : members) {
    macros.push_back(macros_of(*description_.space, build.request.variants[member]));
    program->values.push_back(description_.space->values_of(build.request.variants[member]));
  }
  // In the middle, base's copy is changed by whatever the first or the last member leaves behind at start-up.
  if (batcher_->wants_copy_of_base()) {
    program->place_of_base = members.size() / 2;
    macros.insert(macros.begin() + static_cast<ptrdiff_t>(*program->place_of_base),
                  MemberMacros{{"TUNE_BASE", "1"}});
    program->values.emplace(program->values.begin() + static_cast<ptrdiff_t>(*program->place_of_base));
  }
  const fs::path& folder = program->folder->path();
  const std::string header = variant_header({}, {}, description_.subbenches, build.request.workload);
  start(build, batcher_->command(macros, header, folder), program, members,
        [=, this, &build](const Exit& exit) {
          if (!exit.succeeded()) return batch_failed(build, members, macros, program->place_of_base, exit);
          try {
            batcher_->require_faithful(folder);
          } catch (const NotBatchable& cause) {
            stop_batching(cause.what());
          }
          if (has_stopped_batching_) return;
          program->kernels =
              kernels_by_member(parse_ptxas_report(exit.output), macros.size(), program->executable);
          for (size_t i = 0; i < members.size(); ++i) {
            build.results[members[i]].kind = Kind::built;
            build.results[members[i]].runnable = {program, place_of_member(i, program->place_of_base)};
          }
        });
}

void VariantCompiler::batch_failed(Build& build, const Members& members,
                                   const std::vector<MemberMacros>& macros,
                                   std::optional<size_t> place_of_base, const Exit& exit) {
  const BatchErrors errors = batch_errors_in(exit.log, macros);
  const bool blames_base = place_of_base && errors.by_member.contains(*place_of_base);
  if (blames_base) batcher_->leave_out_base();
  Members rest;
  for (size_t i = 0; i < members.size(); ++i) {
    const size_t place = place_of_member(i, place_of_base);
    const auto of_member = errors.by_member.find(place);
    if (of_member == errors.by_member.end()) {
      // A suspect keeps the kind `unbatched`, and so is built alone.
      if (!errors.suspects.contains(place)) rest.push_back(members[i]);
      continue;
    }
    BuildResult& result = build.results[members[i]];
    result.log = of_member->second;
    result.message = build_failure_cause({.code = 1, .log = result.log});
    const std::string error = without_digits(result.message);
    if (is_from_ptxas(result.message) || confirmed_errors_.contains(error)) {
      result.kind = Kind::failed;
    } else if (const auto [waiting, is_new] = build.in_doubt.try_emplace(error); is_new) {
      build.to_compile.push_back({members[i]});
    } else {
      waiting->second.push_back(members[i]);
    }
  }
  if (rest.size() < members.size() || blames_base) {
    if (!rest.empty()) build.to_compile.push_back(rest);
    return;
  }
  const std::string cause = without_member_tags(build_failure_cause(exit));
  if (uses_tuned_macro_in_shared_header(exit.log))
    return stop_batching("a header that they would share uses a tuned macro: " + cause);
  // The messages blame nobody, so the batch is halved until the fault shows.
  if (rest.size() == 2 && !exit.timed_out) build.failed_pairs.emplace_back(rest, cause);
  const auto middle = rest.begin() + std::ssize(rest) / 2;
  build.to_compile.emplace_front(middle, rest.end());
  build.to_compile.emplace_front(rest.begin(), middle);
}

}  // namespace tunedb
