#include "driver/targets/python/python_worker.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "driver/processes/diagnosis.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

using Json = nlohmann::json;

Value value_from(const Json& json) {
  if (json.is_number_integer()) return json.get<int64_t>();
  if (json.is_number()) return json.get<double>();
  return json.get<std::string>();
}

GivenValues given_from(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  std::vector<Value> values;
  for (const Json& value : json) values.push_back(value_from(value));
  return values;
}

DeclaredBenchmark benchmark_from(const Json& json, const fs::path& file) {
  DeclaredBenchmark own{.is_for_gpu = json["device"] == "gpu", .sources = json["sources"]};
  std::string subject;
  try {
    own.set_name(json["name"]);
    for (const Json& entry : json["parameters"]) {
      subject = "parameter " + entry[0].get<std::string>() + ": ";
      own.add_parameter(entry[0], given_from(entry[1]));
    }
    for (const Json& entry : json["axes"]) {
      subject = "axis " + entry[0].get<std::string>() + ": ";
      own.add_axis(entry[0], given_from(entry[1]));
    }
    subject.clear();
    for (const Json& entry : json["base"]) own.set_base(entry[0], value_from(entry[1]));
    for (const Json& condition : json["where"]) own.add_condition(condition);
    for (const Json& metric : json["maximize"]) own.maximized.insert(metric.get<std::string>());
  } catch (const Error& cause) {
    throw Error("{}:{}: {}{}", file.string(), json["line"].get<int>(), subject, cause.what());
  } catch (const Json::type_error&) {
    throw Error("{}:{}: the name of a benchmark, a parameter or an axis must be a str", file.string(),
                json["line"].get<int>());
  }
  return own;
}

}  // namespace

PythonWorker::PythonWorker(std::shared_ptr<const WorkerFiles> files, fs::path file)
    : files_(std::move(files)),
      file_(std::move(file)),
      folder_(files_->folder()),
      process_(std::make_unique<LineProcess>(Command{
          {"python3", files_->folder() / "tunedb_worker.py", file_, folder_ / "log"}, file_.parent_path()})) {
}

PythonWorker::PythonWorker(std::shared_ptr<const WorkerFiles> files, fs::path file, ForkServer& server,
                           const PythonDeclarations& declared, const std::string& card)
    : files_(std::move(files)), file_(std::move(file)), folder_(files_->folder()) {
  // A file's name need not be UTF-8, so it goes as bytes.
  const auto bytes_of = [](const std::string& name) {
    return std::vector<unsigned char>(name.begin(), name.end());
  };
  const Json settings = {{"file", bytes_of(file_)},
                         {"log", bytes_of(folder_ / "log")},
                         {"card", card},
                         {"path", declared.search_path}};
  process_ = server.fork(settings.dump());
}

// An idle worker gets a moment to run the user's exit handlers and to remove its temporary files.
PythonWorker::~PythonWorker() {
  try {
    process_->end(is_idle_ ? 2 : 0);
  } catch (const std::exception&) {
    process_.reset();
  }
}

std::string PythonWorker::checked(const std::optional<std::string>& answer) {
  constexpr std::streamoff log_bytes = 6144;
  is_idle_ = answer.has_value();
  if (answer && !answer->starts_with("{\"error\"")) return *answer;
  is_worth_reusing_ = false;
  Exit exit = answer ? Exit{} : process_->end();
  std::ifstream stream(folder_ / "log", std::ios::ate);
  stream.seekg(std::max<std::streamoff>(0, stream.tellg() - log_bytes));
  exit.log.append(std::istreambuf_iterator<char>(stream), {});
  throw_if_disk_is_full(exit, file_.parent_path());
  if (answer) throw TurnFailure(one_line(Json::parse(*answer)["error"].get<std::string>(), 400), exit.log);
  throw TurnFailure("Python ended with " + exit.describe(), exit.log, exit.timed_out);
}

std::string PythonWorker::ask(const std::string& request, double timeout) {
  if (!std::exchange(has_loaded_, true)) checked(process_->receive(most_loading_seconds));
  is_idle_ = false;
  return checked(process_->ask(request, timeout));
}

PythonDeclarations PythonWorker::describe() {
  Json answer;
  try {
    answer = Json::parse(ask(R"({"describe": true})", most_loading_seconds));
  } catch (const TurnFailure& failure) {
    const std::string_view last_line = !is_idle_ ? split(trim(*failure.log), '\n').back() : "";
    throw Error(
        "{} cannot be loaded: {}{}{}; mend it, and see that python3 on PATH is the one with its packages",
        file_.string(), failure.what(), last_line.empty() ? "" : ": ", one_line(last_line));
  }
  PythonDeclarations declared{.settings = answer["settings"], .files = {file_}};
  declared.libraries = answer["libraries"].dump();
  declared.search_path = answer["search_path"];
  for (const Json& path : answer["files"]) declared.files.insert(path.get<std::string>());
  for (const Json& benchmark : answer["benchmarks"])
    declared.benchmarks.push_back(benchmark_from(benchmark, file_));
  if (declared.benchmarks.empty()) {
    throw Error(
        "{} declares no benchmark; put @tunedb.benchmark(...) before a function, outside of any `if "
        "__name__`",
        file_.string());
  }
  return declared;
}

std::optional<std::string> PythonWorker::prepare(const std::string& benchmark, const NamedValues& values,
                                                 bool is_watched, double timeout) {
  Json request = {{"prepare", benchmark}, {"values", Json::object()}, {"is_watched", is_watched}};
  for (const auto& named : values)
    std::visit([&](const auto& value) { request["values"][named.first] = value; }, named.second);
  const Json answer = Json::parse(ask(request.dump(-1, ' ', false, Json::error_handler_t::replace), timeout));
  return answer.contains("skip") ? std::optional<std::string>(answer["skip"]) : std::nullopt;
}

std::optional<Turn> PythonWorker::take_turn(size_t samples, int core, double timeout) {
  const Json answer =
      Json::parse(ask(fmt::format(R"({{"samples": {}, "core": {}}})", samples, core), timeout));
  is_worth_reusing_ = answer.value("is_worth_reusing", false);
  if (answer.contains("may_inherit")) return std::nullopt;
  if (answer.contains("skip")) return Turn{.skip_reason = answer["skip"].get<std::string>()};
  Turn turn{answer["times"].get<std::vector<float>>()};
  // JSON has no NaN or infinity, so each value comes as text.
  for (const auto& metric : answer["metrics"].items()) {
    for (const Json& value : metric.value())
      turn.metrics[metric.key()].push_back(std::strtod(value.get<std::string>().c_str(), nullptr));
  }
  return turn;
}

}  // namespace tunedb
