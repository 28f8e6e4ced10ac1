#include <algorithm>
#include <numeric>

#include "driver/engine/build_queue.hpp"
#include "driver/engine/session.hpp"
#include "driver/policies/sweep_run.hpp"
#include "driver/policies/verify_run.hpp"
#include "engine/simulated_target.hpp"
#include "model/condition.hpp"
#include "support/program.hpp"

namespace tunedb::test {
namespace {

using Sizes = std::vector<size_t>;

// The time is least at x = 40, and base's is that of x = 10.
double time_at(int64_t x) { return 1e-3 * (1 + std::abs(static_cast<double>(x - 40)) / 30) / 2; }

// A simulated machine with its database.
struct Tuning {
  SimulatedMachine machine{Space::parse("X|x=1:64:1"),
                           [](const Variant& v) { return std::optional(time_at(v[0])); }};
  MeasuringOptions options{.jobs = 2};
  SweepPlan plan{.strategy = random_strategy};
  const TemporaryDirectory folder;
  const fs::path database = folder / "results.db";

  void measure(const std::function<void(const PreparedBenchmark&)>& work) {
    SimulatedTarget target(machine);
    Session(target, database, options).measure("simulated", [&](const PreparedBenchmark& p, size_t) {
      work(p);
    });
  }

  void sweep() {
    measure([&](const PreparedBenchmark& prepared) { run_sweep(prepared, plan, [](auto&, auto&) {}); });
  }

  void become_search(size_t variants) {
    plan = {.rules = {.races = true, .completes_dropped = false, .most_variants = variants},
            .strategy = guided_strategy,
            .is_search = true};
  }

  JsonRows ranking() const { return rows({"analyze", database, "--top", "999"}); }

  // The share of the variants whose score is off by more than 2%.
  double share_scored_wrongly() const {
    const JsonRows all = ranking();
    const auto is_wrong = [&](const JsonRow& row) {
      const auto variant = machine.space.variant(row.at("variant"));
      return variant && std::abs(row.number("score") * time_at((*variant)[0]) / machine.base_time - 1) > 0.02;
    };
    return static_cast<double>(std::ranges::count_if(all, is_wrong)) / static_cast<double>(all.size());
  }
};

}  // namespace

TEST_CASE("a sweep gives each core an equal batch, and starts few processes") {
  Tuning tuning;
  tuning.sweep();
  CHECK(tuning.machine.batches == Sizes{32, 32});
  CHECK(tuning.machine.processes <= 1 + 64 / 4);
  CHECK(tuning.ranking().front().at("variant") == "x_40");
  CHECK(tuning.share_scored_wrongly() == 0);
  CHECK(rows({"show", tuning.database, "--variant", "base"}).size() == 1);

  tuning.machine.batches.clear();
  tuning.machine.processes = 0;
  tuning.sweep();
  CHECK(tuning.machine.batches.empty());
  CHECK(tuning.machine.processes == 0);
}

TEST_CASE("the user's batch size holds, and a batch that the machine kills is halved") {
  Tuning tuning;
  tuning.options.batch = 20;
  SUBCASE("as asked") {
    tuning.sweep();
    CHECK(tuning.machine.batches == Sizes{20, 20, 20, 4});
  }
  SUBCASE("killed") {
    tuning.machine.largest_batch_in_memory = 6;
    tuning.sweep();
    CHECK(tuning.machine.batches.back() <= 5);
  }
  CHECK(tuning.ranking().size() == 65);
}

TEST_CASE(
    "a search under a requirement stays near the limit, even where all that meets it is slower than base") {
  Tuning tuning;
  tuning.machine.space = Space::parse("X|x=1:400:1");
  tuning.machine.time_of = [](const Variant& v) {
    return std::optional(1e-3 * 200 / static_cast<double>(v[0]));
  };
  tuning.machine.metrics_of = [](const Variant& v) {
    return Metrics{{"registers", v.empty() ? 200 : static_cast<double>(v[0])}};
  };
  tuning.options.batch = 2;
  tuning.become_search(40);
  SUBCASE("from the start") {}
  SUBCASE("after a search that dropped the slow ones") {
    tuning.sweep();
    tuning.become_search(80);
  }
  const Words best = {"best", tuning.database, "--require", "registers <= 64"};
  tuning.options.goal_flags = {.requirements = {best.back()}};
  tuning.sweep();
  CHECK(rows(best).only().at("variant") == "x_64");
  CHECK(tunedb(best).err.find("dropped") == std::string::npos);
}

TEST_CASE("a search follows its objective through zero, and a misspelt one stops it after base") {
  Tuning tuning;
  tuning.machine.space = Space::parse("X|x=1:400:1");
  tuning.machine.metrics_of = [](const Variant& v) {
    return Metrics{{"loss", v.empty() ? 50 : static_cast<double>(std::abs(v[0] - 300) - 10)}};
  };
  tuning.options.batch = 2;
  tuning.become_search(40);
  tuning.plan.rules.races = false;
  tuning.options.goal_flags = {.objective = "los"};
  CHECK_THROWS_WITH_AS(tuning.sweep(), doctest::Contains("the nearest is loss"), UsageError);
  CHECK(tuning.machine.batches.empty());
  tuning.options.goal_flags = {.objective = "loss"};
  tuning.sweep();
  CHECK(rows({"best", tuning.database, "--objective", "loss"}).only().at("variant") == "x_300");
}

TEST_CASE("a batch fits the cores, the memory and the time that are left") {
  CHECK(choose_batch_size({.jobs = 2, .variants_left = 1000}) == 32);
  CHECK(choose_batch_size({.jobs = 2, .variants_left = 66}) == 17);
  CHECK(choose_batch_size({.jobs = 16, .variants_left = 32}) == 4);
  CHECK(choose_batch_size(
            {.jobs = 2, .variants_left = 1000, .compile_memory = 1e9, .memory_for_compiles = 3e9}) == 9);
  CHECK(choose_batch_size(
            {.jobs = 2, .variants_left = 1000, .compile_memory = 1e9, .memory_for_compiles = 1e9}) == 1);
  CHECK(choose_batch_size({.jobs = 2, .variants_left = 1000, .seconds_left = 135, .compile_seconds = 30}) ==
        9);
}

TEST_CASE("where a turn is a process, a steady base takes at most a tenth of the card's time") {
  Tuning tuning;
  tuning.machine.can_batch = false;
  tuning.sweep();
  const SimulatedMachine& machine = tuning.machine;
  const double share = machine.seconds_of_base / (machine.seconds_of_base + machine.seconds_of_variants);
  CHECK(share <= 0.1);
  CHECK(share > 0.05);
}

TEST_CASE("once base is seen to wander, it runs beside every variant") {
  Tuning tuning;
  tuning.options.jobs = 16;
  tuning.machine.can_batch = false;
  tuning.machine.space = Space::parse("X|x=1:200:1");
  tuning.machine.slowdown_at = [](double now) { return 1 + 0.2 * std::sin(now / 40); };
  tuning.sweep();
  CHECK(tuning.machine.seconds_of_base > 0.5 * tuning.machine.seconds_of_variants);
  CHECK(tuning.share_scored_wrongly() < 0.2);
}

TEST_CASE("a resume on a slower card scores against a new turn of base, and every report agrees") {
  for (const bool can_batch : {true, false}) {
    Tuning tuning;
    tuning.machine.can_batch = can_batch;
    tuning.plan.rules.most_variants = 8;
    tuning.sweep();
    tuning.machine.slowdown_at = [](double) { return 1.3; };
    tuning.plan.rules = {.repeats = 2, .most_variants = 16};
    tuning.sweep();
    CHECK(tuning.share_scored_wrongly() == 0);
    CHECK(rows({"show", tuning.database, "--variant", "base"}).size() == 2);

    const JsonRows view =
        sql(tuning.database, "SELECT variant, speedup, base_time / time AS ratio FROM speedups");
    const JsonRows states = rows({"speedup", tuning.database, "--states", "--top", "99"});
    for (const JsonRow& row : tuning.ranking()) {
      const auto score = doctest::Approx(row.number("score")).epsilon(1e-9);
      CHECK(view.where("variant", row.at("variant")).only().number("speedup") == score);
      CHECK(view.where("variant", row.at("variant")).only().number("ratio") == score);
      if (row.at("variant") != "base")
        CHECK(states.where("variant", row.at("variant")).only().number("speedup") == score);
    }
  }
}

TEST_CASE("two sweeps of a wandering card are not called different, but a real change is") {
  const auto sweep_with = [](Tuning& tuning, double phase, double factor) {
    tuning.options.batch = 4;
    tuning.machine.slowdown_at = [=](double now) { return factor * (1 + 0.1 * std::sin(now / 20 + phase)); };
    tuning.sweep();
  };
  Tuning first;
  Tuning second;
  Tuning slower;
  sweep_with(first, 0, 1);
  sweep_with(second, 2, 1);
  sweep_with(slower, 2, 2);
  const JsonRows unchanged = rows({"compare", first.database, second.database});
  CHECK(unchanged.where("status", "AMBG").size() == 65);
  CHECK_HAS(unchanged.front().at("reason"), "base's own time wandered");
  CHECK(rows({"compare", first.database, slower.database}).where("status", "SLOW").size() == 65);
}

TEST_CASE("a search of one state measures few variants in full, and verifies single builds") {
  Tuning tuning;
  tuning.become_search(48);
  tuning.sweep();
  CHECK(tuning.ranking().front().at("variant") == "x_40");
  CHECK(tuning.machine.full_measurements <= 16);
  CHECK(tuning.machine.processes <= 2 + 48 / 4);
  const JsonRows dropped = rows({"status", tuning.database}).where("outcome", "dropped");
  CHECK(dropped.size() == 48 - tuning.machine.full_measurements);
  CHECK(rows({"show", tuning.database, "--variant", dropped.front().at("variant")}).only().at("samples") ==
        "5");
  CHECK(tuning.ranking().front().at("build_ratio") == "null");

  tuning.machine.batches.clear();
  tuning.measure([](const PreparedBenchmark& prepared) {
    run_verification(prepared, rules_for_scores(prepared.options),
                     [&](const WorkloadResults& results) { return leaders_in(results, 3); });
  });
  CHECK(tuning.machine.batches == Sizes{1, 1, 1});
  CHECK(tuning.ranking().front().number("build_ratio") == doctest::Approx(1));
  CHECK(rows({"best", tuning.database}).only().at("verified") == "true");

  // A sweep completes the dropped variants, whose few samples then count no more.
  tuning.plan = {.rules = {.most_variants = 48}, .strategy = random_strategy};
  tuning.sweep();
  CHECK(tuning.ranking().size() == 49);
  const std::string completed =
      "SELECT repeats FROM speedups WHERE variant = '" + dropped.front().at("variant") + "'";
  CHECK(sql(tuning.database, completed).only().at("repeats") == "1");
}

TEST_CASE("a deadline leaves no batch half done for nothing") {
  Tuning tuning;
  tuning.machine.space = Space::parse("X|x=1:1000:1");
  tuning.plan.deadline = 100;
  tuning.sweep();
  CHECK(tuning.machine.now < 110);
  CHECK(tuning.ranking().size() > 16);
}

TEST_CASE("a short search leaves a quarter of its time for verifying, if some variant beats base") {
  const auto seconds_of_search = [](size_t measurements_kept_back, double time_of_variants) {
    Tuning tuning;
    tuning.machine.space = Space::parse("X|x=1:1000:1");
    tuning.machine.time_of = [=](const Variant&) { return time_of_variants; };
    tuning.become_search(1000);
    tuning.options.batch = 1;
    tuning.plan.measurements_kept_back = measurements_kept_back;
    tuning.plan.deadline = 40;
    tuning.sweep();
    return tuning.machine.now;
  };
  CHECK(seconds_of_search(0, 5e-4) > 36);
  CHECK(seconds_of_search(1, 5e-4) < 36);
  CHECK(seconds_of_search(1, 2e-3) > 36);
}

TEST_CASE("a search that runs out of time still measures its contenders in full") {
  for (const double deadline : {41.5, 42.5, 43.5}) {
    Tuning tuning;
    tuning.become_search(48);
    tuning.options.batch = 8;
    tuning.plan.deadline = deadline;
    tuning.sweep();
    const JsonRows fastest =
        sql(tuning.database, "SELECT variant FROM speedups ORDER BY speedup DESC LIMIT 1");
    CHECK(tuning.ranking().front().at("variant") == fastest.only().at("variant"));
  }
}

TEST_CASE("when no variant has ever built, sixteen equal failures stop the sweep, which can go on") {
  Tuning tuning;
  tuning.options.batch = 4;
  tuning.machine.time_of = [](const Variant&) { return std::nullopt; };
  for (const size_t failures : {16, 32}) {
    tuning.sweep();
    CHECK(rows({"status", tuning.database}).where("outcome", "build_failed").size() == failures);
  }
}

TEST_CASE("typed values go through the engine, and text has no order") {
  Tuning tuning;
  tuning.machine.space = Space::parse("ACC|acc=float,unsigned_long,half,S|scale=2.5,0.5,1");
  tuning.machine.space.conditions = {"scale < 2"};
  const Space& space = tuning.machine.space;
  tuning.machine.time_of = [&](const Variant& v) {
    return 1e-4 * number_in(space.parameters[1].value(v[1])) *
           static_cast<double>(text_of(space.parameters[0].value(v[0])).size());
  };
  tuning.sweep();
  CHECK(tuning.ranking().front().at("variant") == "acc_half.scale_0p5");
  CHECK(tuning.ranking().size() == 7);
  CHECK_HAS(succeed({"best", tuning.database, "--emit", "header"}).out, "#define ACC half\n#define S 0.5\n");
  CHECK(space.label(*space.variant("scale_1.acc_unsigned-long")) == "acc_unsigned-long.scale_1");
  CHECK_FALSE(space.parameters[0].is_ordered());
}

}  // namespace tunedb::test
