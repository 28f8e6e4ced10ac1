#include <linux/magic.h>

#include "support/standin.hpp"
#include "util/machine.hpp"

namespace tunedb::test {
namespace {

const Words on_shared_disk = {"TUNEDB_SHARED_DISK=1"};

// Leaves what a writer on another machine shows to this one: changed pages, a journal, and no lock.
void copy_in_mid_write(const fs::path& folder) {
  fs::copy(swept().database, folder / "live.db");
  output_of(
      {"sqlite3", "live.db", "PRAGMA cache_size = 1", "BEGIN", "UPDATE samples SET times = zeroblob(9000)",
       ".shell cp live.db seen.db && cp live.db-journal seen.db-journal", "ROLLBACK"},
      folder);
}

}  // namespace

TEST_CASE("on a shared disk, a reader leaves a write alone until it has lain still") {
  const TemporaryDirectory folder;
  copy_in_mid_write(folder.path());
  const fs::path file = folder / "seen.db";
  const std::string before = read_file(file);
  Command reader = tunedb_command({"check", file}, on_shared_disk);
  reader.timeout = 1;
  CHECK(run_process(reader).timed_out);
  CHECK((read_file(file) == before));

  output_of({"touch", "-d", "2 minutes ago", file, folder / "seen.db-journal"});
  CHECK(rows({"check", file}, on_shared_disk).only().at("status") == "ok");
  CHECK(rows({"show", file}, on_shared_disk) == rows({"show", folder / "live.db"}));
}

TEST_CASE("9p and NFS are network file systems, and ext4 is not") {
  CHECK(is_network_file_system(V9FS_MAGIC));
  CHECK(is_network_file_system(NFS_SUPER_MAGIC));
  CHECK_FALSE(is_network_file_system(EXT4_SUPER_MAGIC));
}

TEST_CASE("on a local disk, a reader recovers an interrupted write at once") {
  const TemporaryDirectory folder;
  copy_in_mid_write(folder.path());
  CHECK(rows({"check", folder / "seen.db"}).only().at("status") == "ok");
}

TEST_CASE("on a shared disk, a sweep takes the database out of WAL mode before it measures") {
  const Standin standin;
  standin.succeed({"run", "-R", "sim.plain"});
  sql(standin.database, "PRAGMA journal_mode = WAL");
  write_file(standin.sources / "slow_compiler.sh", "ls cccl_meta_bench.db* >>seen\nexec \"$@\"\n");
  standin.succeed({"run", "-R", "sim.odd", "--base-only"}, on_shared_disk);
  CHECK_HAS(read_file(standin.build / "seen"), "cccl_meta_bench.db");
  CHECK_FALSE(contains(read_file(standin.build / "seen"), "-wal"));
}

}  // namespace tunedb::test
