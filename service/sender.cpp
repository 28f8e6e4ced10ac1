#include "service/sender.hpp"

#include <httplib.h>

#include <future>
#include <nlohmann/json.hpp>

#include "service/answer.hpp"
#include "util/interrupt.hpp"
#include "util/log.hpp"
#include "util/process.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace tunedb::service {
namespace {

constexpr std::chrono::milliseconds poll_interval(50);

httplib::Result post_file(httplib::Client& client, const std::string& path, const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string piece(size_t{1} << 18, '\0');
  const auto provide = [&](size_t /*offset*/, size_t /*length*/, httplib::DataSink& sink) {
    stream.read(piece.data(), std::ssize(piece));
    return stream.gcount() > 0 && sink.write(piece.data(), static_cast<size_t>(stream.gcount()));
  };
  return client.Post(path, fs::file_size(file), provide, "application/vnd.sqlite3");
}

bool may_pass(const httplib::Result& result) {
  if (!result) return result.error() != httplib::Error::SSLServerVerification;
  const int status = result->status;
  return status == 408 || status == 429 || (status >= 500 && status != 501 && status != 507);
}

std::string trouble_in(const httplib::Result& result) {
  if (!result && !may_pass(result))
    return "its certificate is not trusted; name its issuer's in SSL_CERT_FILE";
  if (!result) return "no answer; check that `tunedb serve` runs there, and that this machine can reach it";
  const auto json = nlohmann::json::parse(result->body, nullptr, false);
  if (json.contains("error") && json["error"].is_string())
    return one_line(json["error"].get<std::string>(), 1000);
  return fmt::format("status {}; check that this is the address of `tunedb serve`", result->status);
}

size_t count_in(const std::string& body, const char* pointer, const std::string& origin) {
  try {
    return nlohmann::json::parse(body).at(nlohmann::json::json_pointer(pointer)).get<size_t>();
  } catch (const nlohmann::json::exception&) {
    throw Error("{} does not answer as tunedb does; check that this is the address of `tunedb serve`",
                origin);
  }
}

}  // namespace

Sender::Sender(const std::string& url, std::string token, size_t retries)
    : token_(std::move(token)), retries_(retries) {
  // The address is not repeated, as it may hold a password.
  if (!Regex(R"(https?://([A-Za-z0-9._-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~/-]*)?\z)")
           .matches(url))
    throw UsageError("that is not the address of a service; give one such as http://host:8080");
  origin_ = url.substr(0, url.find('/', url.find("//") + 2));
  path_ = url.substr(origin_.size());
  path_ = path_.substr(0, path_.find_last_not_of('/') + 1) + push_path;
}

std::string Sender::exchange(const fs::path& file) const {
  std::signal(SIGPIPE, SIG_IGN);
  for (size_t attempt = 0;; ++attempt) {
    httplib::Client client(origin_);
    client.set_bearer_token_auth(token_);
    client.set_connection_timeout(10);
    client.set_write_timeout(60);
    client.set_read_timeout(file.empty() ? 30 : 3600);  // other pushes may be merged first
    auto coming = std::async(std::launch::async, [&] {
      return file.empty() ? client.Get(path_) : post_file(client, path_, file);
    });
    while (coming.wait_for(poll_interval) != std::future_status::ready) {
      if (is_interrupted()) client.stop();
    }
    throw_if_interrupted();
    const httplib::Result result = coming.get();
    if (result && result->status == 200) return result->body;
    if (attempt == retries_ || !may_pass(result)) throw Error("{}: {}", origin_, trouble_in(result));
    const double pause = std::min(60.0, 0.5 * std::exp2(static_cast<double>(attempt)));
    const std::string trouble = trouble_in(result);
    log::note("{}: {}; trying again in {:g} s", origin_, trouble.substr(0, trouble.find(';')), pause);
    for (const double end = monotonic_seconds() + pause; monotonic_seconds() < end; throw_if_interrupted())
      std::this_thread::sleep_for(poll_interval);
  }
}

size_t Sender::ask_limit() const { return count_in(exchange({}), "/max_bytes", origin_); }

ImportCounts Sender::send(const fs::path& database) const {
  const std::string body = exchange(database);
  return {count_in(body, "/0/runs", origin_), count_in(body, "/0/measurements", origin_),
          count_in(body, "/0/known_runs", origin_), count_in(body, "/0/forgotten_runs", origin_)};
}

}  // namespace tunedb::service
