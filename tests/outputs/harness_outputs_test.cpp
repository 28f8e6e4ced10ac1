// The harness resets a launch's input, and checks again after the samples of a verification.
#include "support/standin.hpp"

namespace tunedb::test {

TEST_CASE("verify fails a variant of the harness that is right only at first") {
  const SampleProject project("tests/outputs/project", {"-G", "Ninja"});
  for (const char* benchmark : {"resets", "overwrites"}) {
    project.succeed(
        {"verify", "-R", benchmark, "--variant", "fault_0", "--variant", "fault_1", "--margin", "50%"});
    const JsonRows results = project.rows({"status", "-R", benchmark});
    CHECK(results.where("variant", "fault_0").only().at("outcome") == "ok");
    CHECK_HAS(results.where("variant", "fault_1").only().at("message"), "after");
  }
  // This launch builds on its own results, so its check holds only once, also for base.
  project.succeed({"verify", "-R", "accumulates", "--variant", "fault_0", "--margin", "50%"});
  CHECK(project.rows({"status", "-R", "accumulates"}).column("outcome") == Words{"ok", "ok"});
  CHECK(
      sql(project.database, "SELECT DISTINCT checked FROM trial WHERE outcome = 'ok'").only().at("checked") ==
      "own");
}

}  // namespace tunedb::test
