#include "db/stored_profiles.hpp"

#include "db/axis_json.hpp"
#include "db/connection.hpp"
#include "db/store_parts.hpp"
#include "util/hash.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

std::vector<KernelCounters> kernels_of_profile(Connection& connection, int64_t profile) {
  std::vector<KernelCounters> kernels;
  auto rows =
      connection.prepare("SELECT id, name, launches FROM profile_kernel WHERE profile = ? ORDER BY id");
  auto counters = connection.prepare("SELECT metric, value FROM counter WHERE kernel = ?");
  for (with(rows, profile); rows.executeStep();) {
    kernels.push_back({.name = text_at(rows, 1), .launches = static_cast<size_t>(integer_at(rows, 2))});
    for (with(counters, integer_at(rows, 0)); counters.executeStep();)
      kernels.back().metrics[text_at(counters, 0)] = real_at(counters, 1);
  }
  return kernels;
}

}  // namespace

StoredProfiles read_profiles(const fs::path& file, const OnDamage& on_damage) {
  StoredProfiles profiles;
  if (!is_database(file)) return profiles;
  const auto connection = std::make_shared<Connection>(file, Connection::Mode::read);
  const auto read = [&] {
    if (connection->layout() != Layout::tunedb || !connection->prepare("SELECT 1 FROM profile").executeStep())
      return;
    const std::shared_ptr<Connection> present = in_present_format(connection);
    auto rows = present->prepare(
        "SELECT id, sweep, subbench, axes, variant, finished, report, command, run FROM profile ORDER BY id");
    while (rows.executeStep()) {
      profiles[integer_at(rows, 1)].push_back(
          {text_at(rows, 2), point_from_json(bytes_at(rows, 3)), text_at(rows, 4), real_at(rows, 5),
           text_at(rows, 6), text_at(rows, 7), kernels_of_profile(*present, integer_at(rows, 0)),
           integer_at(rows, 8)});
    }
  };
  connection->reading("its profiles", read, on_damage);
  return profiles;
}

std::string digest_of(const Sweep& sweep, const Profile& profile) {
  return digest(
      join({sweep.benchmark, sweep.toolkit, sweep.revision, sweep.device.name, profile.variant,
            state_key(profile.subbench, profile.state), fmt::format("{}", profile.finished), profile.report},
           "\n"));
}

bool holds_profile(Connection& connection, const std::string& digest) {
  auto find = connection.prepare("SELECT 1 FROM profile WHERE digest = ?");
  return with(find, digest).executeStep();
}

void insert_profile(Connection& connection, const Sweep& sweep, const Profile& profile, int64_t run) {
  auto head = connection.prepare(
      "INSERT INTO profile (sweep, subbench, axes, variant, finished, report, command, digest, run) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0))");
  auto kernels = connection.prepare("INSERT INTO profile_kernel (profile, name, launches) VALUES (?, ?, ?)");
  auto counters = connection.prepare("INSERT INTO counter (kernel, metric, value) VALUES (?, ?, ?)");
  with(head, sweep.id, profile.subbench, point_json(profile.state), profile.variant, profile.finished,
       profile.report, profile.command, digest_of(sweep, profile), run)
      .exec();
  const int64_t profile_id = connection.db.getLastInsertRowid();
  for (const KernelCounters& kernel : profile.kernels) {
    with(kernels, profile_id, kernel.name, static_cast<int64_t>(kernel.launches)).exec();
    const int64_t kernel_id = connection.db.getLastInsertRowid();
    for (const auto& [metric, value] : kernel.metrics) with(counters, kernel_id, metric, value).exec();
  }
}

void delete_profile(Connection& connection, const std::string& digest) {
  connection.db.exec(fmt::format(R"(
      DELETE FROM counter WHERE kernel IN (SELECT id FROM profile_kernel WHERE profile = {0});
      DELETE FROM profile_kernel WHERE profile = {0};
      DELETE FROM profile WHERE id = {0})",
                                 "(SELECT id FROM profile WHERE digest = " + quote_text(digest) + ")"));
}

}  // namespace tunedb
