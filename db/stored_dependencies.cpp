#include "db/stored_dependencies.hpp"

#include "db/connection.hpp"

namespace tunedb {
namespace {

Dependency dependency_in(const SQLite::Statement& row) {
  return {text_at(row, 0), text_at(row, 1), text_at(row, 2)};
}

void insert_dependencies(Store& store, int64_t sweep, const Dependencies& dependencies, bool replaces) {
  if (dependencies.empty()) return;
  store.transaction([&] {
    Connection& connection = store.connection();
    auto insert = connection.prepare("INSERT OR IGNORE INTO dependency VALUES (?, ?, ?, ?)");
    auto remove_others =
        connection.prepare("DELETE FROM dependency WHERE (sweep, kind, name) = (?, ?, ?) AND digest != ?");
    for (const auto& [kind, name, digest] : dependencies) {
      if (with(insert, sweep, kind, name, digest).exec() > 0 && replaces)
        with(remove_others, sweep, kind, name, digest).exec();
    }
  });
}

void read_or_throw(Connection& connection, const std::function<void()>& read) {
  connection.reading("its dependencies", read, throw_damage);
}

}  // namespace

Dependencies read_dependencies(Store& store, int64_t sweep) {
  Dependencies all;
  read_or_throw(store.connection(), [&] {
    auto rows = store.connection().prepare("SELECT kind, name, digest FROM dependency WHERE sweep = ?");
    for (with(rows, sweep); rows.executeStep();) all.insert(all.end(), dependency_in(rows));
  });
  return all;
}

std::string digest_of_dependency(Store& store, int64_t sweep, const std::string& kind,
                                 const std::string& name) {
  std::string digest;
  read_or_throw(store.connection(), [&] {
    auto row =
        store.connection().prepare("SELECT digest FROM dependency WHERE (sweep, kind, name) = (?, ?, ?)");
    if (with(row, sweep, kind, name).executeStep()) digest = text_at(row, 0);
  });
  return digest;
}

std::map<int64_t, Dependencies> read_dependencies(const fs::path& file, const OnDamage& on_damage) {
  std::map<int64_t, Dependencies> by_sweep;
  if (!is_database(file)) return by_sweep;
  Connection connection(file, Connection::Mode::read);
  const auto read = [&] {
    if (connection.layout() != Layout::tunedb || !connection.has_table("dependency")) return;
    auto rows = connection.prepare("SELECT kind, name, digest, sweep FROM dependency");
    while (rows.executeStep()) by_sweep[integer_at(rows, 3)].insert(dependency_in(rows));
  };
  connection.reading("its dependencies", read, on_damage);
  return by_sweep;
}

void add_dependencies(Store& store, int64_t sweep, const Dependencies& dependencies) {
  insert_dependencies(store, sweep, dependencies, false);
}

void update_dependencies(Store& store, int64_t sweep, const Dependencies& dependencies) {
  insert_dependencies(store, sweep, dependencies, true);
}

}  // namespace tunedb
