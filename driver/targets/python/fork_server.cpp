#include "driver/targets/python/fork_server.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "driver/engine/sampler.hpp"
#include "util/text.hpp"

namespace tunedb {
namespace {

// A fork is not our child. This shell is, and lends it a process group, so that a fork is stopped, killed and
// cleaned up as any child is. The server tells the shell how the fork ended, and the shell ends the same way.
constexpr const char* proxy_script =
    R"sh(read -r signal code <&3 || exit; ulimit -c 0; [ "$signal" = 0 ] || kill -"$signal" $$; exit "$code")sh";

}  // namespace

std::shared_ptr<ForkServer> ForkServer::of(const std::string& libraries,
                                           const std::shared_ptr<const WorkerFiles>& files) {
  static std::map<std::string, std::weak_ptr<ForkServer>> servers;
  std::shared_ptr<ForkServer> server = servers[libraries].lock();
  if (!server) servers[libraries] = server = std::make_shared<ForkServer>(libraries, files);
  return server;
}

// A library whose import fails, or starts CUDA or threads, is left for each worker to import.
void ForkServer::start() {
  for (nlohmann::json wanted = nlohmann::json::parse(libraries_);;) {
    process_.emplace(Command{{python_program(), files_->folder() / "tunedb_forks.py"}});
    auto library = wanted.begin();
    while (library != wanted.end() && process_->ask(library->dump(), most_loading_seconds) == "true")
      ++library;
    if (library == wanted.end()) return;
    wanted.erase(library);
  }
}

std::unique_ptr<LineProcess> ForkServer::fork(const std::string& settings) {
  SocketPair channel;
  const SocketPair ending;
  auto worker = std::make_unique<LineProcess>(
      Command{.arguments = {"sh", "-c", proxy_script}, .channel = ending.theirs.get()},
      std::move(channel.ours));
  const std::scoped_lock lock(mutex_);
  if (!process_) start();
  const std::optional<std::string> pid =
      process_->ask(fmt::format(R"({{"group": {}, "worker": {}}})", worker->group(), settings),
                    most_loading_seconds, {channel.theirs.get(), ending.ours.get()});
  if (!pid) {
    const Exit exit = process_->end();
    process_.reset();
    throw TurnFailure("the Python process that starts the workers ended with " + exit.describe(), exit.log);
  }
  worker->set_answering_process(static_cast<pid_t>(parse_integer(*pid).value()));
  return worker;
}

}  // namespace tunedb
