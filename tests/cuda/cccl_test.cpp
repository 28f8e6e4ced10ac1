// From a winner to a pull request, on a stand-in for CCCL's benchmarks that nvcc really compiles.
#include "cuda/simulated_machine.hpp"
#include "driver/targets/cmake/device_code.hpp"
#include "history/repository.hpp"

namespace tunedb::test {
namespace {

const SampleProject& cccl_project() {
  static const SampleProject project("tests/cuda/cccl", {"-G", "Ninja"});
  return project;
}

}  // namespace

TEST_CASE("a leader whose device vectors differ from base's does not win") {
  const SimulatedMachine machine;
  cccl_project().succeed({"verify", "-R", "vectors", "--variant", "tpb_32", "--variant", "tpb_64"},
                         machine.environment());
  const JsonRow winner = cccl_project().rows({"best", "-R", "vectors"}).only();
  CHECK(winner.at("variant") == "tpb_64");
  CHECK(winner.at("checked") == "base");
  CHECK_HAS(cccl_project().rows({"status", "-R", "vectors"}).where("variant", "tpb_32").only().at("message"),
            "device vector 1 differs from base's: at element 99");
}

TEST_CASE("equal policies are built once, the winner's is printed, and ab shows that it ships") {
  const SimulatedMachine machine;
  const SampleProject& project = cccl_project();
  const Words wide_type = {"-R", "reduce", "-a", "T=I64"};
  project.succeed(Words{"run"} + wide_type, machine.environment());
  const JsonRows results = project.rows(Words{"status"} + wide_type);
  CHECK(results.where("outcome", "ok").size() == 1 + 4);
  CHECK(results.where("outcome", "duplicate").size() == 4);
  CHECK_HAS(results.where("outcome", "duplicate").front().at("message"), "it has the policy of ipt_");
  CHECK(project.rows(Words{"analyze"} + wide_type).size() == 1 + 4);
  CHECK_HAS(project.succeed(Words{"run"} + wide_type, machine.environment()).err, "0 new");

  // The label says 4 or 5 items, and the policy has 2.
  const std::string policy = project.succeed(Words{"best", "--emit", "policy"} + wide_type).out;
  CHECK_HAS(policy, "shipped = ReducePolicy {\n  .threads = 256,\n  .items = 3 };");
  CHECK_HAS(policy, "tuned = ReducePolicy {\n  .threads = 64,\n  .items = 2 };");
  CHECK_HAS(project.succeed(Words{"best", "--emit", "policy", "--variant", "ipt_7.tpb_96"} + wide_type).out,
            ".threads = 96,\n  .items = 3 };");
  write_file(project.folder / "use.cpp", "struct ReducePolicy { int threads, items; };\n" + policy +
                                             "static_assert(tuned.items == 2);\n");
  output_of({"g++", "-std=c++20", "-fsyntax-only", project.folder / "use.cpp"});

  const TestRepository repository(project.sources);
  const std::string commit = repository.commit("Start");
  project.edit("device_reduce.cuh", "return {card",
               "if (card.number >= 80 && sizeof(T) == 8) return {64, 2};\n    return {card");
  const Words ab = Words{"ab", "HEAD", "."} + wide_type;
  const JsonRow shipped =
      project.rows(ab + Words{"--ref-variant", "ipt_4.tpb_64"}, machine.environment()).only();
  CHECK(shipped.at("code") == "same");
  CHECK(shipped.at("status") == "SAME");
  const std::string touched = project.succeed(ab, machine.environment()).out;
  for (const char* part : {"FAST", "changed", "reduce for sm_80: 1 kernel changed",
                           "sm_90 changed: reduce_kernel", "H100", "with edits"})
    CHECK_HAS(touched, part);
  CHECK_HAS(touched, commit.substr(0, 10));
  for (const fs::directory_entry& entry : fs::directory_iterator(project.build / ".tunedb/revisions"))
    CHECK_FALSE(fs::exists(entry.path() / "build"));

  project.edit("device_reduce.cuh",
               "cuda::std::execution::__query_result_or_t<Env, ReducePolicy, shipped_selector<T>>", "Env");
  const Ran renamed = project.run(Words{"best", "--emit", "policy"} + wide_type);
  check_refused(renamed, 1, {"CCCL may have changed"});
  CHECK(renamed.out.empty());
}

TEST_CASE("a kernel's digest follows its code and constants, and not its name, neighbours or compression") {
  const TemporaryDirectory folder;
  const auto digest_in = [&](const std::string& source, const std::string& name, const Words& flags = {}) {
    write_file(folder / "k.cu", source);
    output_of(Words{"nvcc", "-c", "k.cu", "-gencode=arch=compute_90,code=sm_90"} + flags, folder.path());
    return kernel_digests_in(folder / "k.o").at("sm_90").at(name);
  };
  const auto kernel = [](const std::string& name, const std::string& bounds = "") {
    return "extern \"C\" __global__ void " + bounds + name +
           "(int* p) { __shared__ int s[9]; s[*p] = table[*p]; __syncthreads(); *p = s[1]; }\n";
  };
  const std::string table = "__constant__ int table[2] = {1, 2};\n";
  const std::string first = digest_in(table + kernel("k"), "k");
  CHECK(digest_in(table + "__global__ void a(char* c) { *c = 1; }\n" + kernel("other"), "other",
                  {"-Xfatbin=-compress-all"}) == first);
  CHECK(digest_in(table + kernel("k"), "k", {"-Xfatbin=-compress-all", "--compress-mode=speed"}) == first);
  CHECK(digest_in(replace_all(table, "2}", "3}") + kernel("k"), "k") != first);
  CHECK(digest_in(table + kernel("k", "__launch_bounds__(64) "), "k") != first);
}

}  // namespace tunedb::test
