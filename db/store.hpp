#pragma once

#include <functional>
#include <memory>

#include "db/reader.hpp"

namespace tunedb {

class Connection;
struct Profile;

// A trial with all that is stored beside it.
struct TrialRecord {
  Trial trial;
  TrialNotes notes;
  std::vector<PackedSamples> samples;  // one for each measurement; empty where it has none
  std::string digest;
  const RunRecord* run = nullptr;  // The run that measured it, if that is not the one that stores it.
  // The metrics of which the benchmark itself said that higher is better. The recorder adds them to its
  // sweep's.
  std::set<std::string, std::less<>> maximized;
};

// Identifies a trial by what it measured, in whichever file and layout it is found.
std::string digest_of(const Sweep& sweep, const Trial& trial);

// A tunedb database, open for writing. Several processes may have one open. Failures throw Error.
class Store : public Reader {
public:
  // Creates it if it is not there.
  explicit Store(const fs::path& path);
  ~Store() override;

  std::vector<std::string> benchmarks() override;
  std::vector<Sweep> read(const std::string& benchmark) override;

  // Says which invocation this is. Its run is written with the first trial or profile that has no other.
  void describe_run(RunRecord run);
  // The commit of that run; without a hash if there is none.
  Commit commit_of_run() const;
  // Sets the note of the run with this key, unless it has a later one.
  void update_note(const RunRecord& run);

  // All that `work` stores is kept, or none of it.
  void transaction(const std::function<void()>& work);
  // Stores all of a sweep but its trials, and sets its id and label. One without an id continues the stored
  // sweep of the same sources and card, if there is one.
  void save(Sweep& sweep);
  // Stores a trial of a saved sweep, and returns it as `read` would.
  Trial add(const Sweep& sweep, TrialRecord record);
  // Removes a failed trial, without results, that was not the variant's fault.
  void retract(const Trial& failure);
  // Adds measurements and skips to the stored trial at the record's locator, of which a filter left them out.
  // The record's digest, unless it is empty, replaces the trial's.
  void extend(const Sweep& sweep, TrialRecord record);
  // Stores a profile of a saved sweep.
  void add(const Sweep& sweep, const Profile& profile, const RunRecord* run = nullptr);
  std::shared_ptr<const Source> source() const;
  // For the other files of this folder, inside `transaction`.
  Connection& connection();

private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tunedb
