#pragma once

#include <semaphore>

#include "db/live_results.hpp"
#include "query/commands.hpp"
#include "service/access.hpp"
#include "service/answer.hpp"
#include "service/inbox.hpp"
#include "service/parameters.hpp"

namespace tunedb::service {

// All that can be read: pages, charts and the API. Several threads may use one.
class Site {
public:
  explicit Site(LiveResults& results);

  // Throws what failure_at explains.
  SharedAnswer get(const std::string& path, std::string_view query);

private:
  Answer make(const std::string& path, const Parameters& parameters, const std::string& version);

  LiveResults& results_;
  std::string start_;  // tells our versions from those before a restart
  AnswerCache cache_{size_t{64} << 20};
  std::counting_semaphore<> makers_{4};  // each holds a copy of a benchmark's results
};

// Serves until the process is told to stop. Port 0 takes a free one. `on_listening` gets the address.
void serve(const std::string& host, int port, const Access& access, LiveResults& results, Site& site,
           Inbox& inbox, const std::function<void(const std::string& url)>& on_listening);

// The routes under /api/v1/, each of which is a reading command.
const std::vector<query::CommandSpec>& api_commands();
// The flags of a command that a request may set.
query::Flags api_flags(const query::CommandSpec& command);
// "b" and "benchmark" for "-b,--benchmark".
std::vector<std::string> parameter_names(const query::Flag& flag);
// Several threads may call it.
Answer api_answer(const std::string& command, const Parameters& parameters, Reader& results);

}  // namespace tunedb::service
