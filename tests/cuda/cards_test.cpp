// What tunedb learns of the cards from the simulated CUDA driver.
#include "cuda/simulated_machine.hpp"
#include "programs/project.hpp"

namespace tunedb::test {
namespace {

// The UUID of the card at a place on the bus.
std::string uuid_at(int place, const char* kind = "GPU") {
  return fmt::format("{}-0{}000000-0000-0000-0000-000000000000", kind, place + 1);
}

// A manifest whose command notes the card that it is shown, and whether tunedb has loaded the driver.
class GpuManifest : public Project {
public:
  GpuManifest()
      : Project("tunedb.toml", R"([[benchmark]]
name = "k"
device = "gpu"
run = "echo $CUDA_VISIBLE_DEVICES >>cards.log; cat /proc/$PPID/maps >maps; echo took {x} ms"
metrics.time = { regex = 'took (\S+)', unit = "ms" }
parameters.x = [2, 1]
)") {}

  Ran run_on(const Words& machine, const Words& flags = {}) const {
    return run(Words{"run"} + flags, SimulatedMachine(machine).environment());
  }
  // "NAME CARD" for each sweep, after a run that must succeed.
  Words sweeps_after(const Words& machine, const Words& flags = {}) const {
    const Ran ran = run_on(machine, flags);
    REQUIRE_MESSAGE(ran.code == 0, ran.err);
    return sweeps("device || ' ' || card");
  }
  Words sweeps(const std::string& expression) const {
    return sorted(
        sql(path() / "cccl_meta_bench.db", "SELECT " + expression + " AS it FROM sweep").column("it"));
  }
  Words cards_shown() const {
    const Words all = lines("cards.log");
    const std::set distinct(all.begin(), all.end());
    return {distinct.begin(), distinct.end()};
  }
};

}  // namespace

TEST_CASE("the driver names a card as nvidia-smi does, and stays out of tunedb's process") {
  const GpuManifest project;
  CHECK(project.sweeps_after({"SIMCUDA_CARDS=H100,H100,H100", "CUDA_VISIBLE_DEVICES=2,1"},
                             {"--devices", "all"}) ==
        Words{"H100 (simulated) " + uuid_at(1), "H100 (simulated) " + uuid_at(2)});
  CHECK(project.cards_shown() == Words{"1", "2"});
  CHECK(project.sweeps("driver || ' ' || architecture") == Words{"580.1 90", "580.1 90"});
  const std::string maps = read_file(project.path() / "maps");
  CHECK_HAS(maps, program().string());
  CHECK_FALSE(contains(maps, "simcuda"));
}

TEST_CASE("a card among other models is the one that CUDA means, however it is named") {
  const GpuManifest project;
  const Words mixed = {"SIMCUDA_CARDS=A100,H100"};
  const Words h100 = {"H100 (simulated) " + uuid_at(1)};
  CHECK(project.sweeps_after(mixed) == h100);
  CHECK(project.cards_shown() == Words{uuid_at(1)});
  CHECK(project.sweeps_after(mixed + Words{"CUDA_VISIBLE_DEVICES=GPU-02"}) == h100);
  CHECK(project.sweeps_after(mixed + Words{"CUDA_DEVICE_ORDER=PCI_BUS_ID"}, {"--devices", "1"}) == h100);
  CHECK(project.sweeps_after(mixed, {"--devices", "1"}) == Words{"A100 (simulated) " + uuid_at(0)} + h100);
  check_refused(project.run_on(mixed, {"--devices", "2"}), 2, {"no device '2'", "0 to 1"});
  check_refused(project.run_on(mixed + Words{"CCCL_BENCH_GPU=Ours"}, {"--devices", "all"}), 2,
                {"H100 (simulated) and A100 (simulated) one name"});
}

TEST_CASE("MIG slices of different sizes never share a name, and all that are given can be used") {
  const Words slices = {"SIMCUDA_CARDS=H100/1g.10gb,H100/3g.40gb,H100/1g.10gb",
                        "CUDA_VISIBLE_DEVICES=MIG-01,MIG-02,MIG-03"};
  const auto check_names = [&](const Words& more, const std::string& small, const std::string& large) {
    const GpuManifest project;
    CHECK(project.sweeps_after(slices + more, {"--devices", "all"}) ==
          Words{small + ' ' + uuid_at(0, "MIG"), small + ' ' + uuid_at(2, "MIG"),
                large + ' ' + uuid_at(1, "MIG")});
    CHECK(project.cards_shown() == Words{uuid_at(0, "MIG"), uuid_at(1, "MIG"), uuid_at(2, "MIG")});
  };
  check_names({}, "H100 (simulated) MIG 1g.10gb", "H100 (simulated) MIG 3g.40gb");
  check_names({"CCCL_BENCH_GPU=Ours"}, "Ours MIG 1g.10gb", "Ours MIG 3g.40gb");
  check_names({"SIMCUDA_PLAIN_NAMES=1"}, "H100 (simulated) MIG 16sm.10gb", "H100 (simulated) MIG 48sm.40gb");
}

TEST_CASE("a driver that fails, and a card that admits no process, are reported") {
  const GpuManifest project;
  check_refused(project.run_on({"SIMCUDA_MODE=prohibited"}), 1, {"PROHIBITED"});
  check_refused(project.run_on({"SIMCUDA_INIT=crash"}), 1, {"driver crashed"});
  check_refused(project.run_on({"CUDA_VISIBLE_DEVICES="}), 1, {"hides every GPU"});
  CHECK_HAS(project.run_on({"SIMCUDA_INIT=mismatch"}).err, "cuInit: system has unsupported display driver");
}

TEST_CASE("an executable that lists no UUID gets the driver's, and is shown only the chosen card") {
  const Standin standin;
  const SimulatedMachine machine(
      {"SIMCUDA_CARDS=A100,A100", "SIM_NO_UUID=1", "SIM_MODEL=NVIDIA A100 (simulated)"});
  const Project project(
      "nvbench", fmt::format("#!/bin/sh\necho \"$1 $CUDA_VISIBLE_DEVICES\" >>calls\nexec '{}' \"$@\"\n",
                             (standin.build / "bin/sim.plain.base").string()));
  project.write("tunedb.toml", "[[benchmark]]\nname = 'k'\nprotocol = 'nvbench'\nrun = 'sh nvbench'\n");
  output_of({"ninja", "sim.plain.base"}, standin.build);
  project.ok({"run", "--devices", "1"}, machine.environment());
  Words listings = project.lines("calls");
  std::erase_if(listings, [](const std::string& call) { return !call.starts_with("--jsonlist"); });
  CHECK(listings == Words{"--jsonlist-benches 1", "--jsonlist-devices 1"});
  CHECK(sql(project.path() / "cccl_meta_bench.db", "SELECT device, card, driver FROM sweep").only() ==
        JsonRow{
            {{"device", "A100 (simulated) (4096, 100, eccon)"}, {"card", uuid_at(1)}, {"driver", "580.1"}}});

  // One that lists another model runs elsewhere, so the driver says nothing of it.
  standin.succeed({"run", "-R", "sim.plain"}, Words{"SIM_MODEL=Remote"} + SimulatedMachine().environment());
  CHECK(sql(standin.database, "SELECT card FROM sweep").only().at("card") == "GPU-simulated-0");
}

TEST_CASE("nvcc's output is measured on a slice, and refused on a card that it has no machine code for") {
  const Words base = {"run", "--base-only", "--db", "cards.db"};
  const SimulatedMachine mixed({"SIMCUDA_CARDS=A100,H100"});
  check_refused(cuda_project().run(base + Words{"--devices", "all"}, mixed.environment()), 1,
                {"scale.base has no machine code for A100 (simulated) (sm_80), only sm_90",
                 "-DCMAKE_CUDA_ARCHITECTURES='80;90'"});
  CHECK(mixed.logged("launch").empty());
  cuda_project().succeed(base, mixed.environment());
  CHECK(mixed.logged("context 0").empty());
  cuda_project().succeed(base, SimulatedMachine({"SIMCUDA_CARDS=H100/3g.40gb"}).environment());
  const JsonRows sweeps =
      sql(cuda_project().build / "cards.db", "SELECT device, card FROM sweep ORDER BY card");
  CHECK(sweeps.column("device") ==
        Words{"H100 (simulated) (5120, 132, eccon)", "H100 (simulated) MIG 3g.40gb (5120, 48, eccon)"});
  CHECK(sweeps.column("card") == Words{uuid_at(1), uuid_at(0, "MIG")});
}

}  // namespace tunedb::test
