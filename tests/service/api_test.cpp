#include "service/server.hpp"

#include <csignal>
#include <nlohmann/json.hpp>
#include <set>

#include "running.hpp"

namespace tunedb::test {
namespace {

nlohmann::json api_description() {
  return nlohmann::json::parse(read_file(source_folder() / "schema/openapi.json"));
}

void check_api_error(const Reply& reply, int status, const std::string& phrase) {
  CHECK_MESSAGE(reply.status == status, reply.body);
  CHECK_HAS(reply.headers, "application/json");
  const std::string message = nlohmann::json::parse(reply.body).at("error");
  CHECK_HAS(message, phrase);
}

TEST_CASE("the API returns what the command prints") {
  const Service service({"--db", three_revisions()});
  const std::vector<std::pair<std::string, Words>> pairs = {
      {"status", {"status"}},
      {"runs?revision=slower", {"runs", "--revision", "slower"}},
      {"show?variant=base&variant=ipt_4.tpb_128&a=Bins=32",
       {"show", "--variant", "base", "--variant", "ipt_4.tpb_128", "-a", "Bins=32"}},
      {"analyze?R=sim%2Et.%2B&top=2", {"analyze", "-R", "sim.t.+", "--top", "2"}},
      {"analyze?coverage&importance=false", {"analyze", "--coverage"}},
      {"speedup?states=true&top=1", {"speedup", "--states", "--top", "1"}},
      {"best?max-regression=2%", {"best", "--max-regression", "2%"}},
      {"dispatch?max-variants=2&by=T", {"dispatch", "--max-variants", "2", "--by", "T"}},
      {"compare?ref-revision=first&cmp-revision=slower",
       {"compare", "--ref-revision", "first", "--cmp-revision", "slower"}},
      {"distribution?revision=again", {"distribution", "--revision", "again"}},
      {"history?changes&R=sim.tile", {"history", "--changes", "-R", "sim.tile"}},
      {"sol?v=1", {"sol", "-v"}}};
  for (const auto& [query, arguments] : pairs) {
    const std::string printed = succeed(arguments + Words{"--format", "json", "--db", three_revisions()}).out;
    CHECK(parse_rows(printed).size() > 0U);
    CHECK(service.get("api/v1/" + query).body == printed);
  }
  CHECK(service.get("api/v1/analyze?format=csv").body ==
        succeed({"analyze", "--format", "csv", three_revisions()}).out);
  CHECK(
      service.get("api/v1/best?emit=header&suffix=benchmark,workload,device").body ==
      succeed({"best", "--emit", "header", "--suffix", "benchmark,workload,device", three_revisions()}).out);
  CHECK(service.get("api/v1/sol", {"-r", "5-999999"}).body == service.get("api/v1/sol").body);
}

TEST_CASE("errors of the API are JSON with a fitting status") {
  const Service service({"--db", three_revisions()});
  check_api_error(service.get("api/v1/analyze?top=none"), 400, "whole number");
  check_api_error(service.get("api/v1/analyze?coverage=maybe"), 400, "true or false");
  check_api_error(service.get("api/v1/analyze?R=("), 400, "(");
  check_api_error(service.get("api/v1/compare"), 400, "two sides");
  check_api_error(service.get("api/v1/analyze?R=nothing%FF"), 404, "no benchmark");
  check_api_error(service.get("api/v1/run"), 404, "no command 'run'");
  check_api_error(service.get("api/v1/show", {"-X", "DELETE"}), 405, "GET");
  CHECK(service.get("nowhere").status == 404);
  CHECK(service.get("benchmark?benchmark=nothing").status == 404);
}

TEST_CASE("a command's warnings come with each answer, as one line each") {
  const Service service({"--db", three_revisions()});
  for (const std::string query : {"analyze?a=Bnis=32", "analyze?a=Bnis=32", "show?a=Bnis=32"})
    CHECK_HAS(service.get("api/v1/" + query).headers, "Tunedb-Warning: there is no axis 'Bnis'");
  CHECK_FALSE(contains(service.get("api/v1/analyze").headers, "Tunedb-Warning"));
  const std::string headers = service.get("api/v1/analyze?a=x%0D%0AOther:%20y=1").headers;
  CHECK_HAS(headers, "Other: y");
  CHECK_FALSE(contains(headers, "\nOther"));
}

TEST_CASE("the API takes no path") {
  const TemporaryDirectory folder;
  const Service service({"--db", three_revisions()});
  for (const std::string name : {"db", "C", "o", "offload", "output-dir", "plot", "--db"})
    check_api_error(service.get("api/v1/analyze?" + name + '=' + (folder / "made").string()), 400,
                    "no parameter");
  CHECK(fs::is_empty(folder.path()));
  for (const query::CommandSpec& spec : service::api_commands()) {
    for (const query::Flag& flag : service::api_flags(spec)) {
      const bool is_path = contains(flag.value, "FILE") || contains(flag.value, "DIR");
      CHECK_MESSAGE(!is_path, flag.names);
    }
  }
}

TEST_CASE("the OpenAPI file describes exactly the commands and flags that are offered") {
  const nlohmann::json description = api_description();
  const Service service({"--db", three_revisions()});
  CHECK(nlohmann::json::parse(service.get("api/v1/openapi.json").body) == description);
  CHECK(description["paths"].size() == service::api_commands().size() + 2);
  CHECK(description["paths"].contains("/api/v1/push"));
  for (const query::CommandSpec& spec : service::api_commands()) {
    const std::string& command = spec.name;
    const nlohmann::json& operation = description["paths"].at("/api/v1/" + command).at("get");
    std::set<std::string> described;
    for (const nlohmann::json& reference : operation["parameters"]) {
      const std::string pointer = reference.at("$ref");
      const nlohmann::json& parameter = description.at(nlohmann::json::json_pointer(pointer.substr(1)));
      const std::string type = parameter["schema"]["type"];
      described.insert(parameter.value("name", "") + (type == "boolean" ? "?" : type == "array" ? "*" : ""));
    }
    std::set<std::string> offered;
    for (const query::Flag& flag : service::api_flags(spec))
      offered.insert(service::parameter_names(flag).back() + (flag.value.empty() ? "?"
                                                              : flag.repeats     ? "*"
                                                                                 : ""));
    CHECK(join({described.begin(), described.end()}, " ") == join({offered.begin(), offered.end()}, " "));
    for (const std::string query : {"?R=nothing", "?nothing", "?revision=again"})
      CHECK(operation["responses"].contains(
          std::to_string(service.get(fmt::format("api/v1/{}{}", command, query)).status)));
  }
}

TEST_CASE("the service follows a database that appears, grows, is damaged and is replaced") {
  const TemporaryDirectory folder;
  const fs::path database = folder / "results.db";
  Service service({"--db", database});
  check_api_error(service.get("api/v1/status"), 404, "no results");
  CHECK_FALSE(fs::exists(database));
  for (const std::string pattern : {"sim.plain", "sim.tile"}) {
    succeed({"import", swept().database, "-R", pattern, "--db", database});
    CHECK(service.rows("status") == rows({"status", database}));
  }
  sql(database, "UPDATE measurement SET center = 2 * center");
  CHECK(service.rows("show") == rows({"show", database}));
  sql(database, "UPDATE trial SET outcome = 'odd' WHERE id = 1");
  check_api_error(service.get("api/v1/status"), 503, "unknown outcome");
  // SQLite would apply the old file's log to the new file.
  wait_until("the end of WAL mode", [&] { return !fs::exists(folder / "results.db-wal"); });
  fs::copy_file(three_revisions(), folder / "other.db");
  fs::rename(folder / "other.db", database);
  CHECK(service.rows("status") == rows({"status", three_revisions()}));
  CHECK(service.stop(SIGTERM).succeeded());
}

TEST_CASE("on a shared disk, the service recovers a dead writer's transaction") {
  const TemporaryDirectory folder;
  for (const char* name : {"served.db", "other.db"}) fs::copy(swept().database, folder / name);
  const Service service({"--db", folder / "served.db"}, {"TUNEDB_TOKEN=", "TUNEDB_SHARED_DISK=1"});
  const JsonRows before = service.rows("best");
  output_of(
      {"sqlite3", "other.db", "PRAGMA cache_size = 1", "BEGIN", "UPDATE samples SET times = zeroblob(9000)",
       ".shell cp other.db served.db && cp other.db-journal served.db-journal && touch -d -5min served.db*",
       "ROLLBACK"},
      folder.path());
  wait_until("an answer", [&] { return service.get("api/v1/best").status == 200; });
  CHECK(service.rows("best") == before);
  CHECK_FALSE(fs::exists(folder / "served.db-journal"));
}

TEST_CASE("a database in CCCL's layout is served as it is, with the ranges of its build directory") {
  const TemporaryDirectory folder;
  const fs::path file = folder / "cccl.db";
  const Words views = sql(swept().database, "SELECT name FROM cccl_view").column("name");
  for (const std::string& view : views + Words{"subbenches", "builds", "runs"}) {
    sql(swept().database,
        fmt::format("ATTACH '{0}' AS other; CREATE TABLE other.[{1}] AS SELECT * FROM main.[{1}]",
                    file.string(), view));
  }
  const std::string before = read_file(file);
  Service service({"-C", swept().build, file});
  CHECK(service.rows("analyze?coverage") == swept().rows({"analyze", "--coverage", file}));
  CHECK(service.rows("distribution?variant=base") == rows({"distribution", "--variant", "base", file}));
  for (const std::string page :
       {"", "benchmark?benchmark=sim.tile", "variant?benchmark=sim.tile", "history?benchmark=sim.tile"})
    CHECK(service.get(page).status == 200);
  service.stop(SIGINT);
  CHECK((read_file(file) == before));
}

TEST_CASE("a port that is taken, and a file that holds no results, are refused at once") {
  const Service service({"--db", three_revisions()});
  check_refused(tunedb({"serve", "--db", three_revisions(), "--port", service.port()}), 1,
                {"cannot listen", "--port"});
  check_refused(tunedb({"serve", "--port", "0", source_folder() / ".clang-format"}), 1, {"not a database"});
}

}  // namespace
}  // namespace tunedb::test
