// Whole commands on a simulated card that has a real card's limits.
#include "cuda/simulated_machine.hpp"

namespace tunedb::test {
namespace {

const Words coarse_timer = {"SIMCUDA_TICK_NS=1024"};
const Words exclusive_card = coarse_timer + Words{"SIMCUDA_MODE=exclusive"};

// `place` holds the flags that name the benchmark and the database.
void check_verified_winner(const Words& place, const std::string& winner, double speedup) {
  const JsonRow best = rows(Words{"best"} + place).only();
  CHECK(best.at("variant") == winner);
  CHECK(best.at("verified") == "true");
  CHECK(best.number("score") == doctest::Approx(speedup).epsilon(0.02));
  for (const JsonRow& row : rows(Words{"status"} + place))
    CHECK_MESSAGE((row.at("outcome") == "ok" || row.at("outcome") == "dropped"), row.at("message"));
}

}  // namespace

TEST_CASE("verify and ab judge nvcc's output on an exclusive card") {
  const SimulatedMachine machine(exclusive_card);
  const Words place = {"-C", cuda_project().build, "--db", "verify.db"};
  succeed(Words{"verify", "--variant", "tpb_128"} + place, machine.environment());
  check_verified_winner(place, "tpb_128", 2);

  const JsonRow compared =
      cuda_project().rows({"ab", ".", ".", "--cmp-variant", "tpb_288"}, machine.environment()).only();
  CHECK(compared.at("status") == "SLOW");
  CHECK(compared.number("diff") == doctest::Approx(0.125).epsilon(0.01));
  CHECK(machine.logged("refused").empty());
}

TEST_CASE("a search of the bundled CUDA histogram ends in a verified winner") {
  const TemporaryDirectory folder;
  succeed({"init", folder.path(), "--", "-DCMAKE_CUDA_ARCHITECTURES=90-real",
           "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared", "-DCMAKE_BUILD_TYPE=None",
           "-DCMAKE_CUDA_FLAGS=-DTUNE_SampleT=int8_t"});
  // A context and the timer take 550 MiB, so the largest state does not fit.
  const SimulatedMachine machine(exclusive_card + Words{"SIMCUDA_MEMORY_MIB=800"});
  const Words place = {"-C", folder.path(), "-R", "cuda.bench.histogram.even"};
  succeed(Words{"search", "-j", "1", "-a", "Bins=128", "-a", "Entropy=1.000", "--where",
                "tpb in (384, 896, 1024) and ipt == 16 and vec == 2 and laid == 0", "--where",
                "ld == 1 and rle == 1 and ws == 0 and mem == 1"} +
              place,
          machine.environment());
  // Each call launches 256 threads that clear the bins, and then the policy's, which for base are 768.
  check_verified_winner(place, "tpb_384.ipt_16.vec_2.laid_0.ld_1.rle_1.ws_0.mem_1",
                        (256.0 + 768) / (256 + 384));
}

TEST_CASE("a search of a Python benchmark ends in a verified winner, however few processes the card admits") {
  // Each process takes 1,780 MiB: a context, the timer's buffer and the data.
  const Words room_for_three = coarse_timer + Words{"SIMCUDA_MEMORY_MIB=6000"};
  const Words room_for_one = coarse_timer + Words{"SIMCUDA_MEMORY_MIB=2600"};
  const Words under_mps = exclusive_card + Words{"SIMCUDA_MPS=1"};
  for (const Words& card : {room_for_three, room_for_one, exclusive_card, under_mps}) {
    CAPTURE(card);
    const TemporaryDirectory folder;
    fs::copy(source_folder() / "tests/cuda/python", folder.path());
    const SimulatedMachine machine(card);
    const Words place = {"-C", folder.path()};
    succeed(Words{"search", "-f", "scale.py", "-j", "8"} + place, machine.environment());
    check_verified_winner(place, "threads_8", 12.5 / 8.5);
    // The driver tells of exclusive mode, but a full card shows only when it is tried.
    const size_t refusals = machine.logged("refused").size() + machine.logged("full").size();
    CHECK((refusals > 0) == (card == room_for_three || card == room_for_one));
  }
}

}  // namespace tunedb::test
