#pragma once

#include "driver/places/target_place.hpp"
#include "query/context.hpp"
#include "util/git.hpp"

// How a command line's names for commits are understood.
namespace tunedb::query {

// The benchmarks that -C and -f name.
TargetPlace target_place(const Context& context);
// The repository of the benchmarks' sources, or else of the working directory. A command that the service
// runs has none.
std::optional<GitRepository> repository_of(const Context& context);
// The hash that git gives for a name; empty if it gives none.
std::string hash_named(const Context& context, const std::string& name);
// Describes a commit as results record it.
Commit recorded_commit(const GitRepository& repository, const GitCommit& commit);

// --revision and --commit, for a command that stores results.
Flags storing_flags();
// The commit of --commit, or else of a --revision such as HEAD~1. Throws Error if it is neither known to git
// nor a hash.
std::optional<Commit> told_commit(const Context& context);
// The revision that the user says to store them as, or nothing. For a name such as HEAD~1, which will soon
// mean another commit, it is the short hash.
std::string told_revision(const Context& context);
// HEAD of the benchmarks' sources; without a hash if they are in no repository.
Commit checked_out_commit(const Context& context);

}  // namespace tunedb::query
