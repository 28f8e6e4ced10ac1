#pragma once

#include <future>
#include <vector>

#include "db/reader.hpp"

namespace tunedb {

// Calls `use` with batches of read(0), read(1) and so on, while another thread reads the next. A batch ends
// once the items' `weight` adds up to 1, so that small ones share the cost of a thread and large ones do not
// pile up.
template <class Read, class Weight, class Use>
void read_ahead(size_t count, Read read, Weight weight, Use use) {
  size_t next = 0;
  const auto read_batch = [&] {
    std::vector<decltype(read(next))> batch;
    for (double sum = 0; next < count && sum < 1;) sum += weight(batch.emplace_back(read(next++)));
    return batch;
  };
  for (auto batch = read_batch(); !batch.empty();) {
    auto coming = std::async(next < count ? std::launch::async : std::launch::deferred, read_batch);
    use(batch);
    batch.clear();
    batch = coming.get();
  }
}

// For read_ahead: some dozens of small benchmarks make a batch, or one large one.
inline double share_of_batch(const SharedSweeps& sweeps) {
  size_t size = 1;
  for (const Sweep& sweep : *sweeps) size += sweep.states.size() + sweep.trials.size();
  return static_cast<double>(size) / 2000;
}

}  // namespace tunedb
