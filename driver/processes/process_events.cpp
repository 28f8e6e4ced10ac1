#include "driver/processes/process_events.hpp"

#include <algorithm>
#include <future>
#include <thread>

#include "util/interrupt.hpp"

namespace tunedb {

// Work that runs beside the event loop. Destroying it asks the work to stop, and waits until it has.
struct ProcessEvents::Thread {
  std::future<void> end;
  std::function<void()> on_done;
  std::jthread thread;
};

ProcessEvents::ProcessEvents() = default;
ProcessEvents::~ProcessEvents() = default;

bool ProcessEvents::is_idle() const { return pool.empty() && posted_.empty() && threads_.empty(); }

void ProcessEvents::wait(double seconds) {
  if (!posted_.empty()) {
    const std::function<void()> work = std::move(posted_.front());
    posted_.pop_front();
    return work();
  }
  const auto ended = std::ranges::find_if(threads_, [](const Thread& thread) {
    return thread.end.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  // The pool cannot see a thread end, so it waits only briefly while there is one.
  if (ended == threads_.end()) return pool.wait(threads_.empty() ? seconds : std::min(seconds, 0.002));
  Thread thread = std::move(*ended);
  threads_.erase(ended);
  thread.end.get();
  thread.on_done();
}

void ProcessEvents::stop_all() {
  posted_.clear();
  for (Thread& running : threads_) running.thread.request_stop();
  pool.stop_all();
  threads_.clear();
}

void ProcessEvents::start_work(bool may_overlap, std::function<void(const std::stop_token&)> work,
                               std::function<void()> on_done) {
  if (!may_overlap) {
    return post([work = std::move(work), on_done = std::move(on_done)] {
      work({});
      on_done();
    });
  }
  std::packaged_task<void(const std::stop_token&)> task(
      [work = std::move(work), deadline = time_limit()](const std::stop_token& stop) {
        const TimeLimitScope limit(deadline);
        work(stop);
      });
  std::future<void> end = task.get_future();
  threads_.push_back({std::move(end), std::move(on_done), std::jthread(std::move(task))});
}

}  // namespace tunedb
