#include "reading/nvbench_file.hpp"
#include "support/standin.hpp"
#include "util/shell.hpp"

namespace tunedb::test {

TEST_CASE("rows match by their axes, in any order, and the unmatched are counted") {
  const TemporaryDirectory folder;
  const std::string ref = NvbenchFile(folder / "ref.json")
                              .add({{"N", "1"}, {"T", "a"}}, 1e-3)
                              .add({{"N", "2"}, {"T", "a"}}, 1e-3)
                              .add({{"N", "3"}, {"T", "a"}}, 1e-3)
                              .add({{"N", "4"}, {"T", "a"}}, 1e-3)
                              .write();
  const std::string cmp = NvbenchFile(folder / "cmp.json", "NVIDIA Other")
                              .add({{"T", "a"}, {"N", "3"}}, 0.8e-3)
                              .add({{"T", "a"}, {"N", "2"}}, 1.03e-3)
                              .add({{"T", "a"}, {"N", "1"}}, 1e-3)
                              .write();
  const JsonRows all = rows({"compare", ref, cmp});
  CHECK(all.column("status") == Words{"SAME", "SLOW", "FAST"});
  CHECK(all[2].number("diff") == doctest::Approx(-0.2).epsilon(0.002));
  CHECK(rows({"compare", ref, cmp, "--threshold-diff", "5%"}).only().at("axes.N") == "3");
  CHECK(rows({"compare", ref, cmp, "--margin", "0.05"}).column("status") == Words{"SAME", "SAME", "FAST"});
  CHECK(rows({"compare", ref, cmp, "--noise-floor", "3%"})[1].at("status") == "AMBG");

  const Ran table = succeed({"compare", "-o", ref, cmp, "--unmatched"});
  CHECK_HAS(table.err, "different devices: Test with Other");
  CHECK_HAS(table.out, "3 states compared: 1 FAST, 1 SLOW, 1 SAME, 0 AMBG");
  CHECK_HAS(table.out, "Geometric mean of the change in time: -6.2");
  CHECK_HAS(table.out, "only in REF: demo.copy[N=4, T=a]");
  CHECK(tunedb({"compare", ref, cmp, "--fail-on", "slow,broken"}).code == 3);
  CHECK(tunedb({"compare", ref, cmp, "--fail-on", "slow,broken", "--threshold-diff", "0.05"}).code == 0);
  check_refused(tunedb({"compare", ref}), 2, {"two sides"});
  check_refused(tunedb({"compare", ref, cmp, "--threshold-diff", "5"}), 2, {"5%"});
  check_refused(tunedb({"compare", ref, cmp, "-a", "N=4"}), 1, {"share no state"});
}

TEST_CASE("a pivot has a column for each type, at the largest size") {
  const TemporaryDirectory folder;
  NvbenchFile ref(folder / "ref.json");
  NvbenchFile cmp(folder / "cmp.json");
  for (const char* size : {"16", "256"}) {
    for (const auto& [type, change] : {std::pair("I8", -0.636), {"I16", -0.0324}}) {
      ref.add({{"T{ct}", type}, {"N{io}", size}, {"Bins", "128"}}, 1e-3, 0);
      cmp.add({{"T{ct}", type}, {"N{io}", size}, {"Bins", "128"}},
              size[0] == '1' ? 1e-3 : 1e-3 * (1 + change), 0);
    }
  }
  CHECK_HAS(succeed({"compare", ref.write(), cmp.write(), "--pivot", "T{ct}"}).out,
            "Change in time at N{io}=256:\n\n| Bins |      I8 |    I16 |\n| ---: | ------: | -----: |\n|  "
            "128 | -63.60% | -3.24% |\n");
  check_refused(tunedb({"compare", ref.write(), cmp.write(), "--pivot", "Type"}), 1, {"no axis 'Type'"});
}

TEST_CASE("revisions, variants and devices of one database are compared") {
  const Standin standin;
  const Words base = {"run", "-R", "sim.odd", "-b", "mean", "--variant", "shift_by_1"};
  standin.succeed(base);
  standin.succeed(base + Words{"--db", "later.db"}, {"SIM_SLOWDOWN=10"});
  standin.succeed({"import", "later.db", "--revision", "later"});
  standin.succeed(base, {"SIM_MODEL=Quick", "SIM_SLOWDOWN=-50"});
  CHECK(standin.rows({"compare", "bundled", "later", "--device", "simulated"}).column("status") ==
        Words(4, "SLOW"));
  CHECK(standin.rows({"compare", "base", "shift_by_1", "--revision", "later"}).column("status") ==
        Words(2, "FAST"));
  const JsonRows devices = standin.rows({"compare", standin.database, "--ref-device", "Simulated",
                                         "--cmp-device", "Quick", "--revision", "bundled"});
  CHECK(devices[0].number("diff") == doctest::Approx(-0.5).epsilon(0.002));
  check_refused(standin.run({"compare", "base", "nothing"}), 1, {"'nothing' is no file"});
}

TEST_CASE("sol keeps sub-benchmarks apart, and shows base and the winner at the largest size") {
  const JsonRows all = swept().rows({"sol", "-R", "sim.tile", "-a", "T=I8"});
  CHECK(all.column("subbench") == Words{"even", "even", "range", "range"});
  CHECK(all.column("series") == Words{"base", "winner", "base", "winner"});
  // The model: 5 us, and 2^28 bytes at 90% of 3 TB/s.
  const double streaming = 268435456 / 3e12;
  CHECK(all[3].number("bandwidth") == doctest::Approx(streaming / (5e-6 + streaming / 0.9)).epsilon(0.002));
  CHECK(all[3].number("speedup") == doctest::Approx(all[3].number("bandwidth") / all[2].number("bandwidth")));
  CHECK(swept().rows({"sol", "-R", "sim.tile", "-a", "T=I8", "-a", "Elements[pow2]=[20,28]"})[0].at(
            "states") == "2");
  CHECK_HAS(swept().rows({"sol", "-v"})[0].at("series"),
            "cccl_meta_bench.db, Simulated GPU (4096, 100, eccon), bundled, CTK none");
}

TEST_CASE("distribution tells the timer's steps from modes") {
  const TemporaryDirectory folder;
  std::mt19937 random(1);
  std::vector<float> stepped(400);
  std::vector<float> split_in_two(400);
  for (size_t i = 0; i < stepped.size(); ++i) {
    const double deviations = std::normal_distribution<>()(random);
    stepped[i] = static_cast<float>(1.024e-6 * std::round(800 + 3 * deviations));
    split_in_two[i] = static_cast<float>((random() % 3 == 0 ? 1.1e-3 : 1e-3) + 2e-6 * deviations);
  }
  const std::string file = NvbenchFile(folder / "r.json")
                               .add_samples({{"N", "1"}}, stepped)
                               .add_samples({{"N", "2"}}, split_in_two)
                               .write();
  const JsonRows all = rows({"distribution", file});
  CHECK(all.column("modes") == Words{"1", "2"});
  CHECK(all[0].number("tick") / 1.024e-6 == doctest::Approx(1).epsilon(0.01));
  CHECK_HAS(succeed({"distribution", file}).out, "but those are the steps of a 1.024 us timer");
}

TEST_CASE("verdicts are coloured only on a terminal") {
  const std::string command =
      shell_command({program(), "compare", "base", "ipt_6.tpb_256", "--db", swept().database});
  const auto on_terminal = [&](const std::string& settings) {
    return output_of({"script", "-qec", "TERM=xterm " + settings + ' ' + command, "/dev/null"});
  };
  CHECK_HAS(on_terminal("NO_COLOR="), "mFAST\033[0m");
  CHECK_FALSE(contains(on_terminal("NO_COLOR=1"), "\033"));
  CHECK_FALSE(contains(output_of({"sh", "-c", command}), "\033"));
}

}  // namespace tunedb::test
