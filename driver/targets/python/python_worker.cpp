#include "driver/targets/python/python_worker.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "driver/processes/diagnosis.hpp"
#include "util/text.hpp"

namespace tunedb {

PythonWorker::PythonWorker(std::shared_ptr<const WorkerFiles> files, fs::path file)
    : files_(std::move(files)),
      file_(std::move(file)),
      folder_(files_->folder()),
      process_(std::make_unique<LineProcess>(
          Command{{python_program(), files_->folder() / "tunedb_worker.py", file_, folder_ / "log"},
                  file_.parent_path()})) {}

PythonWorker::PythonWorker(std::shared_ptr<const WorkerFiles> files, fs::path file, ForkServer& server,
                           const PythonDeclarations& declared, const std::string& card)
    : files_(std::move(files)), file_(std::move(file)), folder_(files_->folder()) {
  // A file's name need not be UTF-8, so it goes as bytes.
  const auto bytes_of = [](const std::string& name) {
    return std::vector<unsigned char>(name.begin(), name.end());
  };
  const nlohmann::json settings = {{"file", bytes_of(file_)},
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
  if (answer)
    throw TurnFailure(one_line(nlohmann::json::parse(*answer)["error"].get<std::string>(), 400), exit.log);
  throw TurnFailure("Python ended with " + exit.describe(), exit.log, exit.timed_out);
}

std::string PythonWorker::ask(const std::string& request, double timeout) {
  is_idle_ = false;
  if (!std::exchange(has_loaded_, true)) checked(process_->ask(R"({"load": true})", most_loading_seconds));
  return checked(process_->ask(request, timeout));
}

PythonDeclarations PythonWorker::describe() {
  nlohmann::json answer;
  try {
    answer = nlohmann::json::parse(ask(R"({"describe": true})", most_loading_seconds));
  } catch (const TurnFailure& failure) {
    const std::string_view last_line = !is_idle_ ? split(trim(*failure.log), '\n').back() : "";
    throw Error("{} cannot be loaded: {}{}{}; mend it, and see that {} is the Python with its packages",
                file_.string(), failure.what(), last_line.empty() ? "" : ": ", one_line(last_line),
                python_program());
  }
  PythonDeclarations declared{
      .code = answer["code"], .python = answer["python"], .may_use_gpu = answer["may_use_gpu"]};
  declared.starts_a_device = answer["starts_a_device"];
  declared.libraries = answer["libraries"].dump();
  declared.search_path = answer["search_path"];
  for (const nlohmann::json& path : answer["installed"])
    declared.installed.emplace_back(path.get<std::string>());
  for (const nlohmann::json& benchmark : answer["benchmarks"])
    declared.benchmarks.push_back(benchmark_from(benchmark, file_));
  if (declared.benchmarks.empty()) {
    throw Error(
        "{} declares no benchmark; put @tunedb.benchmark(...) before a function, outside of any `if "
        "__name__`",
        file_.string());
  }
  return declared;
}

std::optional<std::string> PythonWorker::prepare(const Preparation& wanted, const OutputRules& rules,
                                                 double timeout) {
  nlohmann::json request = {{"prepare", wanted.benchmark},
                            {"values", nlohmann::json::object()},
                            {"is_base", wanted.is_base},
                            {"is_watched", wanted.is_watched},
                            {"reference", files_->folder() / wanted.reference},
                            {"tolerance", tolerance_json(rules)}};
  for (const auto& named : wanted.values)
    std::visit([&](const auto& value) { request["values"][named.first] = value; }, named.second);
  const nlohmann::json answer = nlohmann::json::parse(
      ask(request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), timeout));
  is_worth_reusing_ = answer.value("is_worth_reusing", false);
  return answer.contains("skip") ? std::optional<std::string>(answer["skip"]) : std::nullopt;
}

std::optional<Turn> PythonWorker::take_turn(size_t samples, int core, bool checks_again,
                                            const OutputRules& rules, double timeout) {
  const nlohmann::json answer = nlohmann::json::parse(
      ask(nlohmann::json({{"samples", samples}, {"core", core}, {"checks_again", checks_again}}).dump(),
          timeout));
  is_worth_reusing_ = answer.value("is_worth_reusing", false);
  uses_gpu_ = answer.value("uses_gpu", false);
  return answer.contains("may_inherit") ? std::nullopt : std::optional(turn_from(answer, rules));
}

}  // namespace tunedb
