#include "lakekit/detail/delta/log/commit_file.hpp"
#include "ops/upkeep/tended.hpp"

namespace verify_test {

using namespace testing;

struct Damaged : Tended {
  Damaged() {
    must(append_id(table, 1));
    must(append_id(table, 2));
  }

  RepairReport mend(bool dry_run = false) const {
    return must(repair(path, {.dry_run = dry_run, .storage = disk.storage()}));
  }

  void check_one_fault(std::string_view words, bool deep = false) const {
    const std::vector<Fault> found = faults(deep);
    CHECK(found.size() == 1);
    for (const Fault& fault : found) {
      INFO(fault.problem);
      CHECK(fault.problem.find(words) != std::string::npos);
      CHECK(!fault.remedy.empty());
    }
  }

  /// After `repair` the table is sound, holds `rows`, and takes a write.
  void check_repairs_to(const std::string& rows) const {
    CHECK(mend().left.empty());
    CHECK(faults().empty());
    CHECK(content() == rows);
    Table again = open();
    must(append_id(again, 9));
    CHECK(content() == rows + " 9,a");
  }
};

TEST_CASE("a sound table has no fault, and repair leaves it alone") {
  Damaged lake;
  must(checkpoint(lake.table));
  CHECK(lake.faults().empty());
  CHECK(lake.mend().version == 2);
}

TEST_CASE("repair sets a torn last commit aside, and destroys nothing") {
  Damaged lake;
  const std::string data = lake.added_by(2);
  lake.put(lake.log_file(2), "{\"commitInfo\":{\"ti");
  lake.check_one_fault("00000000000000000002.json");
  const uint64_t bytes = lake.bytes();
  CHECK(lake.mend(true).mended.size() == 1);
  CHECK(lake.has(lake.log_file(2)));
  CHECK(lake.mend().version == 1);
  const auto checksum = must(lake.disk.storage()->stat(lake.open().path() + "/_delta_log/00000000000000000001.crc"));
  REQUIRE(checksum);
  CHECK(lake.bytes() == bytes + checksum->size);
  CHECK(lake.has(data));
  lake.check_repairs_to("0,a 1,a");
}

TEST_CASE("repair gives up no sound commit to get past a damaged or missing one") {
  Damaged lake;
  lake.put(lake.log_file(1), "");
  lake.check_one_fault("empty");
  CHECK(lake.mend().left.size() == 1);
  lake.erase(lake.log_file(1));
  lake.check_one_fault("version 1 is missing");
  CHECK(lake.mend().mended.empty());
  CHECK(lake.has(lake.log_file(2)));
}

TEST_CASE("a damaged commit under a checkpoint costs only history") {
  Damaged lake;
  must(checkpoint(lake.table));
  lake.put(lake.log_file(1), "{\"commitInfo\":{\"ti");
  lake.check_one_fault("torn");
  lake.check_repairs_to("0,a 1,a 2,a");
  CHECK(must(must(lake.open().snapshot()).history()).size() == 2);
}

TEST_CASE("any one flipped bit in a commit is put right") {
  Damaged lake;
  const std::string path = Damaged::file(lake.log_file(1));
  const std::string written(must(lake.storage().read(path)).text());
  for (size_t bit = 0; bit < written.size() * 8; bit += bit < 400 ? 1 : 97) {
    std::string text = written;
    text[bit / 8] = static_cast<char>(text[bit / 8] ^ 1 << bit % 8);
    CHECK((detail::delta::undo_flipped_bit(text) && text == written));
  }
  must(lake.disk.flip_bit(path, 900));
  lake.check_one_fault("checksum");
  CHECK((lake.mend(true).mended.size() == 1 && lake.mend(true).left.empty()));
  lake.check_repairs_to("0,a 1,a 2,a");
  CHECK(must(lake.storage().read(path)).text() == written);

  must(lake.disk.flip_bit(path, 3000));
  must(Table::open_or_create(Lake::path, lake.table.snapshot()->schema(), {}, {.storage = lake.disk.storage()}));
  CHECK(lake.faults().empty());
}

TEST_CASE("repair salvages the files that a badly damaged commit names") {
  Damaged lake;
  std::string text(must(lake.storage().read(Damaged::file(lake.log_file(1)))).text());
  lake.put(lake.log_file(1), text.replace(text.size() - 30, 8, 8, '\0').replace(60, 8, 8, '"'));
  lake.check_repairs_to("0,a 1,a 2,a");
}

TEST_CASE("a bad checkpoint or version checksum is reported, and set aside") {
  for (const char* suffix : {".checkpoint.parquet", ".crc"}) {
    Damaged lake;
    must(checkpoint(lake.table));
    lake.put(lake.log_file(2, suffix), R"({"numFiles":4})");
    lake.check_one_fault(suffix);
    lake.check_repairs_to("0,a 1,a 2,a");
  }
}

TEST_CASE("missing and cut files leave the table in a new commit, even an append-only one") {
  Damaged lake;
  must(alter(lake.table, {.set_properties = {{"delta.appendOnly", "true"}}}));
  lake.erase(lake.added_by(1));
  lake.check_one_fault("missing");
  lake.put(lake.added_by(2), "PAR1");
  CHECK(lake.faults(false).size() == 2);
  CHECK(lake.mend(true).rows_lost == 2);
  lake.check_repairs_to("0,a");
  CHECK(lake.has(lake.added_by(2)));
}

TEST_CASE("a flipped bit in a data file is found without decoding it") {
  Damaged lake;
  const std::string path = Damaged::file(lake.added_by(1));
  const VerifyOptions plain = {.storage = lake.disk.storage()};
  CHECK(must(verify(path, plain)).faults.empty());
  int unnoticed = 0;
  for (uint64_t bit = 32; bit < must(lake.storage().stat(path))->size * 8; bit += 13) {
    INFO("bit ", bit);
    must(lake.disk.flip_bit(path, bit));
    const Result<VerifyReport> found = verify(path, plain);
    // Only the mark that a footer is sealed has nothing to check it, and it carries no data.
    if (found && found->faults.empty()) {
      ++unnoticed;
      CHECK(lake.content() == "0,a 1,a 2,a");
    }
    must(lake.disk.flip_bit(path, bit));
  }
  CHECK(unnoticed <= 5);
  must(lake.disk.flip_bit(path, 300));
  lake.check_one_fault(path);
  lake.check_repairs_to("0,a 2,a");
}

TEST_CASE("false statistics are found, and dropped with no row lost") {
  for (const char* stats : {R"({"numRecords":5})", R"({"minValues":{"id":2}})", R"({"nullCount":{"id":1}})",
                            R"({"maxValues":{"p":"A"}})"}) {
    Damaged lake;
    detail::delta::AddFile add = lake.commit(1).adds[0];
    add.stats = stats;
    lake.put_commit(3, detail::delta::encode_commit({.adds = {add}}));
    lake.check_one_fault("statistics are false", add.stats.find("\"p\"") != std::string::npos);
    lake.check_repairs_to("0,a 1,a 2,a");
  }
}

TEST_CASE("a file that is live twice is found") {
  Damaged lake;
  detail::delta::AddFile add = lake.commit(1).adds[0];
  add.path = std::string(Lake::path) + "/" + add.path;
  lake.put_commit(3, detail::delta::encode_commit({.adds = {add}}));
  lake.check_one_fault("live twice");
  CHECK(lake.mend().left.empty());
  CHECK(lake.faults(false).empty());
  CHECK(lake.content() == "0,a 1,a 2,a");
  // Version 3 is still in the log, and still gives the rows twice.
  lake.check_one_fault("00000000000000000003.json", true);
}

TEST_CASE("a savepoint that has lost a file is a fault that repair leaves to a person") {
  Damaged lake;
  must(create_savepoint(lake.table, "kept"));
  overwrite_with(lake.table, 3);
  lake.erase(lake.added_by(0));
  lake.check_one_fault("savepoint 'kept'");
  CHECK(lake.mend().left.size() == 1);
}

}  // namespace verify_test
