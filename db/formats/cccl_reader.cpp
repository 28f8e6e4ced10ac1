

#include "db/axis_json.hpp"
#include "db/formats/cccl_tables.hpp"
#include "db/sample_codec.hpp"
#include "util/hash.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// Serves one benchmark, whose sub-benchmarks each have a table.
class CcclSource : public PackedSource {
public:
  CcclSource(std::shared_ptr<Connection> connection, const std::vector<CcclTable>& tables)
      : connection_(std::move(connection)) {
    for (const CcclTable& table : tables) {
      lookups_[table.subbench] = "SELECT samples FROM " + quote_name(table.name) + " WHERE rowid = ?";
    }
  }

  std::optional<PackedSamples> packed(const Sweep& sweep, const Measurement& measurement) const override {
    return connection_->fetch<PackedSamples, 1>(lookups_.at(sweep.subbench_name(measurement.state)),
                                                measurement.locator);
  }

private:
  std::shared_ptr<Connection> connection_;
  std::map<std::string, std::string> lookups_;
};

// Reads a database of CCCL's scripts.
class CcclReader : public Reader {
public:
  CcclReader(std::shared_ptr<Connection> connection, OnDamage on_damage)
      : connection_(std::move(connection)), on_damage_(std::move(on_damage)) {
    find_tables();
    connection_->reading("its logs", [&] { logs_.load(*connection_); }, on_damage_);
    connection_->reading("table axes", [&] { read_declarations(); }, on_damage_);
  }

  std::vector<std::string> benchmarks() override { return keys_of(tables_); }

  std::vector<Sweep> read(const std::string& benchmark) override {
    const auto tables = tables_.find(benchmark);
    if (tables == tables_.end()) return {};
    const auto source = std::make_shared<CcclSource>(connection_, tables->second);
    CcclRows rows(*connection_);
    for (const CcclTable& table : tables->second) {
      connection_->reading("table " + table.name, [&] { rows.read(table, columns(table)); }, on_damage_);
    }
    std::vector<Sweep> sweeps = rows.finish();
    for (Sweep& sweep : sweeps) {
      sweep.benchmark = benchmark;
      sweep.source = source;
      for (Subbench& subbench : sweep.subbenches) {
        const auto declared = declarations_.find({benchmark, subbench.name, sweep.revision});
        if (declared != declarations_.end()) subbench = {subbench.name, declared->second, true};
      }
    }
    logs_.annotate(sweeps);
    return sweeps;
  }

private:
  void find_tables() {
    std::map<std::string, uint64_t> names;
    Rows all(*connection_,
             "SELECT name, substr(sql, instr(sql, '(')) FROM sqlite_master WHERE type = 'table'");
    while (all.next()) names[all.text(0)] = hash64(all.bytes(1), 0);
    if (!names.contains("subbenches")) {
      for (const auto& [name, definition] : names) {
        const bool is_log = name == "builds" || name == "runs" || name.starts_with("sqlite_");
        if (!is_log) tables_[name].push_back({name, "base", definition});
      }
      return;
    }
    auto rows = connection_->prepare("SELECT DISTINCT algorithm, bench FROM subbenches ORDER BY rowid");
    while (rows.executeStep()) {
      const auto table = names.find(text_at(rows, 0) + '.' + text_at(rows, 1));
      // A sub-benchmark without axes has no table.
      if (table != names.end())
        tables_[text_at(rows, 0)].push_back({table->first, text_at(rows, 1), table->second});
    }
  }

  // Asking SQLite takes as long as reading a small table.
  const std::vector<std::string>& columns(const CcclTable& table) {
    std::vector<std::string>& names = columns_[table.definition];
    if (names.empty()) names = columns_of(*connection_, table.name);
    return names;
  }

  void read_declarations() {
    if (!connection_->has_table("axes")) return;
    auto rows = connection_->prepare("SELECT algorithm, subbench, cccl, axis_values FROM axes");
    while (rows.executeStep()) {
      declarations_[{text_at(rows, 0), text_at(rows, 1), text_at(rows, 2)}] =
          axes_from_cccl_json(bytes_at(rows, 3));
    }
  }

  std::shared_ptr<Connection> connection_;
  OnDamage on_damage_;
  std::map<std::string, std::vector<CcclTable>> tables_;
  std::map<std::array<std::string, 3>, std::vector<Axis>> declarations_;
  std::map<uint64_t, std::vector<std::string>> columns_;
  CcclLogs logs_;
};

}  // namespace

std::shared_ptr<Reader> read_cccl_database(std::shared_ptr<Connection> connection, OnDamage on_damage) {
  return std::make_shared<CcclReader>(std::move(connection), std::move(on_damage));
}

}  // namespace tunedb
