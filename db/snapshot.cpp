#include "db/snapshot.hpp"

#include "db/stored_dependencies.hpp"

namespace tunedb {

void write_snapshot(Store& store, const std::vector<std::string>& benchmarks, const fs::path& path) {
  Store copy(path);
  copy.transaction([&] {
    for (const std::string& benchmark : benchmarks) {
      for (Sweep& sweep : store.read(benchmark)) {
        const Dependencies dependencies = read_dependencies(store, sweep.id);
        sweep.id = 0;
        copy.save(sweep);
        add_dependencies(copy, sweep.id, dependencies);
        for (Trial& trial : sweep.trials) {
          std::vector<PackedSamples> none(trial.measurements.size());
          const RunRecord* const run = trial.run == 0 ? nullptr : &sweep.runs.at(trial.run);
          copy.add(sweep, {std::move(trial), {.origin = sweep.file}, std::move(none), "", run});
        }
      }
    }
  });
}

}  // namespace tunedb
