#include "service/answer.hpp"

#include <algorithm>

#include "db/live_results.hpp"
#include "report/json_text.hpp"
#include "service/pages/pages.hpp"
#include "util/log.hpp"
#include "util/text.hpp"

namespace tunedb::service {
namespace {

std::pair<int, std::string> status_and_cause() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return {refusal.status, refusal.what()};
  } catch (const UsageError& error) {
    return {400, error.what()};
  } catch (const UnreadableError& error) {
    return {503, error.what()};
  } catch (const MachineError& error) {
    return {503, error.what()};
  } catch (const Error& error) {
    return {404, error.what()};
  } catch (const Interrupted&) {
    return {503, "the service is stopping; try again when it is back"};
  } catch (const std::bad_alloc&) {
    return {503, "the service is out of memory; select less with R, b and a"};
  } catch (const std::exception& error) {
    log::warn("a fault in tunedb: {}", error.what());
    return {500, fmt::format("a fault in tunedb: {}; please report it with this address", error.what())};
  }
}

}  // namespace

Answer failure_at(std::string_view path) {
  const auto [status, cause] = status_and_cause();
  const std::string message = one_line(cause, 2000);
  if (!path.starts_with("/api/")) return {html_type, error_page(message).served(""), status};
  std::string json = "{";
  append_member(json, "error", std::string_view(message));
  return {json_type, json + "}\n", status};
}

SharedAnswer AnswerCache::get(uint64_t version, const std::string& key, const std::function<Answer()>& make) {
  std::unique_lock lock(mutex_);
  if (version > version_) {
    version_ = version;
    kept_.clear();
    bytes_ = 0;
  }
  if (const auto found = std::ranges::find(kept_, key, &Kept::key); found != kept_.end()) {
    kept_.splice(kept_.begin(), kept_, found);
    return found->answer;
  }
  std::packaged_task<SharedAnswer()> task([&] { return std::make_shared<const Answer>(make()); });
  const auto [entry, is_ours] = in_making_.try_emplace({version, key}, task.get_future());
  const std::shared_future<SharedAnswer> coming = entry->second;
  lock.unlock();
  if (!is_ours) return coming.get();
  task();
  lock.lock();
  in_making_.erase(entry);
  if (version == version_) keep({key, coming.get()});
  return coming.get();
}

void AnswerCache::keep(Kept kept) {
  constexpr size_t most_answers = 1000;
  if (kept.bytes() > most_bytes_) return;
  bytes_ += kept.bytes();
  kept_.push_front(std::move(kept));
  for (; bytes_ > most_bytes_ || kept_.size() > most_answers; kept_.pop_back())
    bytes_ -= kept_.back().bytes();
}

}  // namespace tunedb::service
