#include "db/live_results.hpp"

#include <sqlite3.h>
#include <sys/stat.h>

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "db/connection.hpp"
#include "db/formats/cccl_tables.hpp"
#include "db/formats/readers.hpp"
#include "db/sample_codec.hpp"
#include "db/store_parts.hpp"
#include "util/ranges.hpp"

namespace tunedb {
namespace {

constexpr int live_patience_ms = 20'000;

[[noreturn]] void throw_unreadable(const Error& cause) { throw UnreadableError("{}", cause.what()); }

// A source outlives the call that read it, and shares its connection with later calls.
class LockedSource : public PackedSource {
public:
  LockedSource(std::shared_ptr<const Source> inner, std::shared_ptr<std::recursive_mutex> mutex)
      : inner_(std::move(inner)), mutex_(std::move(mutex)) {}

  ~LockedSource() override {
    const std::scoped_lock lock(*mutex_);
    inner_.reset();
  }

  std::optional<PackedSamples> packed(const Sweep& sweep, const Measurement& measurement) const override {
    const std::scoped_lock lock(*mutex_);
    return inner_->packed(sweep, measurement);
  }

  TrialNotes notes(const Trial& trial) const override {
    const std::scoped_lock lock(*mutex_);
    return inner_->notes(trial);
  }

private:
  std::shared_ptr<const Source> inner_;
  std::shared_ptr<std::recursive_mutex> mutex_;
};

// Empty if there is nothing to read yet. A database tells of its own changes, so only its inode counts.
std::string identity_of_file(const fs::path& path, bool with_contents) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || status.st_size == 0) return "";
  std::string inode = fmt::format("{} {}", status.st_dev, status.st_ino);
  if (!with_contents) return inode;
  return fmt::format("{} {} {} {} {}", inode, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                     fs::exists(beside_database(path, "-wal")));
}

// A folder's own date does not change when a file in it is written again.
std::string identity_of_results(const fs::path& path, bool with_contents) {
  if (!is_folder(path)) return identity_of_file(path, with_contents);
  std::string identity;
  for (const fs::path& file : json_files_in(path))
    identity += fmt::format("{} {}\n", file.string(), identity_of_file(file, true));
  return identity;
}

}  // namespace

// One file of LiveResults. Callers hold `mutex`, which the sweeps' sources take too.
class LiveFile {
public:
  // For each benchmark, text that changes when results are added to it.
  using Stamps = std::map<std::string, std::string>;

  LiveFile(fs::path path, LiveResults::RangesOf ranges_of, std::shared_ptr<std::recursive_mutex> mutex)
      : path_(std::move(path)), ranges_of_(std::move(ranges_of)), mutex_(std::move(mutex)) {}

  // Whether anything has changed.
  bool refresh();
  const Stamps& stamps() const { return stamps_; }
  SharedSweeps read(const std::string& benchmark);
  void leave_wal_mode() noexcept;

private:
  bool reopen();
  void in_transaction(const std::function<void()>& work);
  Reader& reader();
  Stamps read_stamps();

  fs::path path_;
  LiveResults::RangesOf ranges_of_;
  std::shared_ptr<std::recursive_mutex> mutex_;
  std::string identity_;                    // of what is open
  std::shared_ptr<Connection> connection_;  // none unless it is a database
  std::shared_ptr<Reader> reader_;
  Layout layout_ = Layout::empty;
  int64_t data_version_ = -1;
  Stamps stamps_;
  std::map<std::string, SharedSweeps> kept_;
};

bool LiveFile::reopen() {
  if (identity_of_results(path_, !connection_ || connection_->is_frozen) == identity_) return false;
  kept_.clear();
  stamps_.clear();
  reader_.reset();
  connection_.reset();
  layout_ = Layout::empty;
  data_version_ = -1;
  identity_ = "unreadable";
  std::string identity = identity_of_results(path_, true);
  if (!identity.empty() && is_database(path_)) {
    const std::string inode = identity_of_file(path_, false);
    auto connection = std::make_shared<Connection>(path_, Connection::Mode::read);
    if (!connection->is_frozen) identity = inode;
    connection->db.exec("COMMIT");
    connection->db.setBusyTimeout(live_patience_ms);
    connection_ = std::move(connection);
  } else if (!identity.empty()) {
    reader_ = open_reader(path_, throw_unreadable);
    stamps_ = read_stamps();
  }
  identity_ = identity;
  return true;
}

void LiveFile::in_transaction(const std::function<void()>& work) {
  if (!connection_) return work();
  const auto let_go = [&] {
    reader_.reset();  // a statement that stopped midway would keep its lock
    connection_->db.tryExec("ROLLBACK");
  };
  try {
    connection_->db.exec("BEGIN");
    work();
    connection_->db.exec("COMMIT");
  } catch (const SQLite::Exception& cause) {
    let_go();
    // Only a new connection can find that the writer is dead, and recover.
    if (cause.getExtendedErrorCode() == SQLITE_READONLY_ROLLBACK) identity_ = "unreadable";
    throw_unreadable(connection_->explain(cause));
  } catch (...) {
    let_go();
    throw;
  }
}

Reader& LiveFile::reader() {
  if (!reader_) {
    reader_ = layout_ == Layout::cccl ? read_cccl_database(connection_, throw_unreadable)
                                      : read_store(in_present_format(connection_), throw_unreadable);
  }
  return *reader_;
}

LiveFile::Stamps LiveFile::read_stamps() {
  Stamps stamps;
  if (layout_ != Layout::tunedb) {
    for (const std::string& name : reader().benchmarks()) stamps[name];
    return stamps;
  }
  auto rows = connection_->prepare(
      "SELECT benchmark, *, (SELECT count(*) FROM trial WHERE sweep = w.id), (SELECT digest FROM trial WHERE "
      "sweep = w.id ORDER BY id DESC) FROM sweep w ORDER BY id");
  while (rows.executeStep()) {
    std::string& stamp = stamps[text_at(rows, 0)];
    for (int i = 1; i < rows.getColumnCount(); ++i) stamp.append(bytes_at(rows, i)) += '\n';
  }
  return stamps;
}

bool LiveFile::refresh() try {
  bool has_changed = reopen();
  if (!connection_) return has_changed;
  in_transaction([&] {
    const int64_t data_version = connection_->pragma("data_version");
    if (data_version == data_version_) return;
    reader_.reset();
    layout_ = connection_->layout();
    if (layout_ == Layout::foreign) {
      throw Error("{} is another program's database; name one that tunedb or CCCL's scripts wrote",
                  path_.string());
    }
    Stamps stamps = layout_ == Layout::empty ? Stamps{} : read_stamps();
    // A change that no stamp shows could be anywhere.
    const bool is_anywhere = layout_ != Layout::tunedb || stamps == stamps_;
    std::erase_if(kept_, [&](const auto& entry) {
      return is_anywhere || !stamps.contains(entry.first) || stamps[entry.first] != stamps_[entry.first];
    });
    stamps_ = std::move(stamps);
    data_version_ = data_version;
    has_changed = true;
  });
  return has_changed;
} catch (const Error& cause) {
  throw_unreadable(cause);
}

SharedSweeps LiveFile::read(const std::string& benchmark) {
  if (!stamps_.contains(benchmark)) return std::make_shared<std::vector<Sweep>>();
  SharedSweeps& kept = kept_[benchmark];
  if (kept) return kept;
  std::vector<Sweep> sweeps;
  in_transaction([&] { sweeps = reader().read(benchmark); });
  for (Sweep& sweep : sweeps) {
    if (connection_) sweep.source = std::make_shared<LockedSource>(sweep.source, mutex_);
    if (!sweep.space) sweep.space = ranges_of_(sweep);
  }
  label_revisions(sweeps);
  return kept = std::make_shared<std::vector<Sweep>>(std::move(sweeps));
}

void LiveFile::leave_wal_mode() noexcept {
  if (layout_ != Layout::tunedb) return;
  tunedb::leave_wal_mode(*connection_);
  sqlite3_busy_timeout(connection_->db.getHandle(), live_patience_ms);
}

// The open files, and the version of what was read from them.
struct LiveResults::Parts {
  std::shared_ptr<std::recursive_mutex> mutex = std::make_shared<std::recursive_mutex>();
  std::list<LiveFile> files;
  uint64_t version = 0;
  uint64_t version_when_tidied = 0;
};

LiveResults::LiveResults(const std::vector<std::string>& files, const RangesOf& ranges_of)
    : parts_(std::make_unique<Parts>()) {
  std::set<fs::path> seen;
  for (const std::string& file : files) {
    if (seen.insert(fs::weakly_canonical(file)).second)
      parts_->files.emplace_back(file, ranges_of, parts_->mutex);
  }
}

LiveResults::~LiveResults() {
  const std::scoped_lock lock(*parts_->mutex);
  for (LiveFile& file : parts_->files) file.leave_wal_mode();
}

uint64_t LiveResults::refresh() {
  const std::scoped_lock lock(*parts_->mutex);
  for (LiveFile& file : parts_->files) parts_->version += file.refresh() ? 1 : 0;
  return parts_->version;
}

std::vector<std::string> LiveResults::benchmarks() {
  const std::scoped_lock lock(*parts_->mutex);
  std::set<std::string> names;
  for (const LiveFile& file : parts_->files) {
    for (const auto& [name, stamp] : file.stamps()) names.insert(name);
  }
  return {names.begin(), names.end()};
}

std::vector<Sweep> LiveResults::read(const std::string& benchmark) {
  std::vector<Sweep> sweeps;
  for (LiveFile& file : parts_->files) {
    std::unique_lock lock(*parts_->mutex);
    const auto kept = file.read(benchmark);
    lock.unlock();
    append(sweeps, *kept);
  }
  join_variant_files(sweeps);
  label_revisions(sweeps);
  return sweeps;
}

SharedSweeps LiveResults::view(const std::string& benchmark) {
  // Several files' revisions are labelled together, on a copy.
  if (parts_->files.size() != 1) return Reader::view(benchmark);
  const std::scoped_lock lock(*parts_->mutex);
  return parts_->files.front().read(benchmark);
}

void LiveResults::tidy() {
  const std::scoped_lock lock(*parts_->mutex);
  // A writer that has only just chosen WAL may hold no lock yet, so wait for a quiet spell.
  const uint64_t version = refresh();
  if (std::exchange(parts_->version_when_tidied, version) != version) return;
  for (LiveFile& file : parts_->files) file.leave_wal_mode();
}

}  // namespace tunedb
