#include "support/standin.hpp"

namespace tunedb::test {

TEST_CASE("an implausibly fast variant gets a warning, though no bytes are declared") {
  const TemporaryDirectory folder;
  const fs::path file = folder / "results.db";
  fs::copy(swept().database, file);
  const Words selection = {file, "-R", "sim.tile", "-a", "T=I8"};
  const JsonRow before = rows(Words{"best"} + selection).only();
  CHECK(before.at("implausible") == "false");
  CHECK(before.at("reason").empty());
  const std::string winner = before.at("variant");
  sql(file, "UPDATE trial SET checked = NULL");
  sql(file,
      "UPDATE measurement SET center = center / 500, bandwidth = NULL, bytes_per_second = NULL "
      "WHERE trial IN (SELECT id FROM trial WHERE variant = '" +
          winner + "')");

  CHECK(rows(Words{"analyze"} + selection).where("implausible", "true").only().at("variant") == winner);
  CHECK(rows(Words{"best"} + selection).only().at("implausible") == "true");
  CHECK_HAS(succeed(Words{"analyze"} + selection).out, "implausibly fast");
  for (const Words& command : {Words{"analyze"}, Words{"best"}, Words{"best", "--emit", "comment"}})
    CHECK_HAS(succeed(command + selection).err, winner + " in sim.tile[T{ct}=I8] is implausibly fast");
}

TEST_CASE("best says why it keeps base, and what would settle it") {
  const TemporaryDirectory folder;
  const fs::path file = folder / "results.db";
  fs::copy(swept().database, file);
  const Words best = {"best", file, "-R", "sim.tile", "-a", "T=I8"};
  const std::string leader = rows(best).only().at("variant");
  const auto check_reason = [&](const Words& flags, const std::string& cause, const std::string& remedy) {
    const JsonRow row = rows(best + flags).only();
    CHECK(row.at("variant") == "base");
    for (const std::string& part : {"although " + leader + " scores", cause, remedy})
      CHECK_HAS(row.at("reason"), part);
    CHECK_HAS(succeed(best + flags + Words{"--emit", "comment"}).err, row.at("reason"));
  };
  check_reason({"--margin", "90%"}, "within the margin of 90%", "lower --margin");
  check_reason({"--noise-floor", "90%"}, "FAST in no state (the noise floor", "' --variant " + leader);
  sql(file,
      "UPDATE measurement SET center = center * 3 WHERE trial IN (SELECT id FROM trial WHERE variant != "
      "'base') "
      "AND state = (SELECT id FROM state WHERE workload = 'T{ct}=I8' ORDER BY weight, id)");
  check_reason({"--max-regression", "2%"}, "longer in some state", "raise --max-regression");
}

}  // namespace tunedb::test
