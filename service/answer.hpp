#pragma once

#include <functional>
#include <future>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "service/spool.hpp"
#include "util/error.hpp"

namespace tunedb::service {

inline constexpr const char* json_type = "application/json";
inline constexpr const char* html_type = "text/html; charset=utf-8";
inline constexpr const char* text_type = "text/plain; charset=utf-8";
inline constexpr std::string_view api_root = "/api/v1/";
inline constexpr const char* push_path = "/api/v1/push";

// What the service replies to one request.
struct Answer {
  std::string type;
  Body body;
  int status = 200;
  std::vector<std::string> warnings;
};

// An error that has a status of its own.
class Refusal : public Error {
public:
  template <class... Args>
  Refusal(int code, fmt::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), status(code) {}

  int status;
};

// The answer to the exception in hand: JSON under /api/, and otherwise a page.
Answer failure_at(std::string_view path);

using SharedAnswer = std::shared_ptr<const Answer>;

// The answers that were last used, for one version of the results. Threads that want the same one make it
// once.
class AnswerCache {
public:
  explicit AnswerCache(size_t most_bytes) : most_bytes_(most_bytes) {}

  SharedAnswer get(uint64_t version, const std::string& key, const std::function<Answer()>& make);

private:
  struct Kept {
    std::string key;
    SharedAnswer answer;

    size_t bytes() const { return sizeof(Kept) + sizeof(Answer) + key.size() + answer->body.size(); }
  };

  void keep(Kept kept);

  std::mutex mutex_;
  size_t most_bytes_;
  size_t bytes_ = 0;
  uint64_t version_ = 0;
  std::list<Kept> kept_;  // the latest first
  std::map<std::pair<uint64_t, std::string>, std::shared_future<SharedAnswer>> in_making_;
};

}  // namespace tunedb::service
