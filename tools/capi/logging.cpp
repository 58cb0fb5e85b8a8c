// The C API for a logger: appending structs, and tending the table.

#include <mutex>

#include "capi/calls.hpp"
#include "capi/layout.hpp"
#include "lakekit/api/ops/caretaker.hpp"
#include "lakekit/api/ops/upkeep.hpp"
#include "lakekit/api/ops/verify.hpp"
#include "lakekit/api/table/appender.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"

struct lakekit_appender {
  lakekit::Appender log;
  lakekit::capi::StructLayout layout;
  std::shared_ptr<lakekit::MemoryBudget> memory;
  lakekit::BatchBuilder builder{layout.schema()};
  lakekit::Batch batch = {};
  std::mutex building = {};
};

struct lakekit_caretaker {
  lakekit::Caretaker caretaker;
};

namespace lakekit::capi {
namespace {

constexpr Flag name_flag = {"name", Kind::text, "NAME", ""};
constexpr Flag bandwidth_flag = {"bandwidth", Kind::size, "SIZE", ""};

// C counts from 1, so that a zeroed event is of no kind.
constexpr int kind_in_c(HealthKind kind) {
  return static_cast<int>(kind) + 1;
}
static_assert(kind_in_c(HealthKind::failed_upkeep) == LAKEKIT_FAILED_UPKEEP);
static_assert(kind_in_c(HealthKind::dropped_rows) == LAKEKIT_DROPPED_ROWS);
static_assert(kind_in_c(HealthKind::clock_jump) == LAKEKIT_CLOCK_JUMP);
static_assert(kind_in_c(HealthKind::damage) == LAKEKIT_DAMAGE);
static_assert(kind_in_c(HealthKind::backlog) == LAKEKIT_BACKLOG);
static_assert(kind_in_c(HealthKind::unknown_property) == LAKEKIT_UNKNOWN_PROPERTY);

HealthCallback callback_of(const lakekit_health* health) {
  if (!health || !health->on_event) return nullptr;
  return [listener = *health](const HealthEvent& event) {
    const std::string kind(name_of(event.kind));
    const lakekit_health_event told = {
        kind_in_c(event.kind), kind.c_str(),          event.time.time_since_epoch().count(),
        event.path.c_str(),    event.message.c_str(), event.rows};
    listener.on_event(listener.context, &told);
  };
}

TableOptions table_options(const Arguments& given, const lakekit_health* health) {
  return {
      .durability = cli::durability_of(given), .resources = cli::resources_of(given), .on_health = callback_of(health)};
}

constexpr Flag policy_flags[] = {{"max-age", Kind::duration, "DURATION", ""},
                                 {"age-column", Kind::text, "COL", ""},
                                 {"max-size", Kind::size, "SIZE", ""},
                                 {"when-full", Kind::choice, "refuse|drop", ""},
                                 {"keep-history", Kind::duration, "DURATION", ""}};

std::optional<UpkeepPolicy> policy_of(const Arguments& given) {
  const auto is_given = [&](const Flag& flag) { return given.has(flag.name); };
  if (std::none_of(std::begin(policy_flags), std::end(policy_flags), is_given)) return std::nullopt;
  UpkeepPolicy policy = {.max_age = given.duration("max-age"),
                         .age_column = given.text("age-column"),
                         .max_size = given.size("max-size"),
                         .drop_when_full = given.text("when-full") == "drop"};
  policy.keep_history = given.duration("keep-history").value_or(policy.keep_history);
  return policy;
}

Result<AppenderOptions> appender_options(const Arguments& given, const lakekit_health* health) {
  AppenderOptions options = {.durability = cli::durability_of(given),
                             .update_table = is_true(given, "update-table"),
                             .resources = cli::resources_of(given),
                             .on_health = callback_of(health)};
  if (given.has("name")) options.name = given.text("name");
  options.journal_bytes = given.size("journal-size").value_or(options.journal_bytes);
  options.max_journal_bytes = given.size("max-journal-size").value_or(options.max_journal_bytes);
  options.flush_after = given.duration("flush-after").value_or(options.flush_after);
  if (given.has("compression")) {
    LAKEKIT_TRY(options.compression, parse_compression(given.text("compression")));
  }
  if (is_true(given, "background")) options.resources.executor = background_thread();
  return options;
}

Status open_appender(const char* path, const lakekit_layout* described, const char* const* options,
                     const lakekit_health* health, lakekit_appender** appender) {
  if (appender) *appender = nullptr;
  LAKEKIT_CHECK(require(path && appender));
  LAKEKIT_TRY(StructLayout layout, StructLayout::check(described));
  std::vector<Flag> flags = {name_flag,
                             truth("update-table"),
                             truth("background"),
                             {"journal-size", Kind::size, "SIZE", ""},
                             {"max-journal-size", Kind::size, "SIZE", ""},
                             {"flush-after", Kind::duration, "DURATION", ""},
                             {"compression", Kind::text, "CODEC", ""}};
  flags.insert(flags.end(), std::begin(policy_flags), std::end(policy_flags));
  LAKEKIT_TRY(const Arguments given, parse_opening(options, cli::with_definition(std::move(flags))));
  TableDefinition definition = cli::definition_of(given);
  definition.upkeep = policy_of(given);
  LAKEKIT_TRY(const AppenderOptions settings, appender_options(given, health));
  LAKEKIT_TRY(Appender log, Appender::open(path, layout.schema(), definition, settings));
  *appender = new lakekit_appender{std::move(log), std::move(layout), settings.resources.memory};
  return {};
}

Status append(lakekit_appender* appender, const void* rows, size_t count) {
  LAKEKIT_CHECK(require(appender && (rows || count == 0)));
  const std::lock_guard lock(appender->building);
  const detail::BudgetScope budget(appender->memory);
  appender->layout.append(appender->builder, static_cast<const uint8_t*>(rows), count);
  Status appended = appender->builder.finish_into(appender->batch);
  if (appended) appended = appender->log.append(appender->batch);
  detail::drop_buffers(appender->batch.columns);
  return appended;
}

Status open_caretaker(const char* path, const char* const* options, const lakekit_health* health,
                      lakekit_caretaker** caretaker) {
  if (caretaker) *caretaker = nullptr;
  LAKEKIT_CHECK(require(path && caretaker));
  LAKEKIT_TRY(const Arguments given, parse_opening(options, {truth("background"),
                                                             {"ship-to", Kind::text, "TARGET", ""},
                                                             {"ship-every", Kind::duration, "DURATION", ""},
                                                             {"backlog-after", Kind::duration, "DURATION", ""},
                                                             name_flag,
                                                             bandwidth_flag}));
  CaretakerOptions settings = {.table = table_options(given, health),
                               .ship_to = given.text("ship-to"),
                               .sync = {.bandwidth = given.size("bandwidth").value_or(0), .name = given.text("name")}};
  settings.ship_every = given.duration("ship-every").value_or(settings.ship_every);
  settings.backlog_after = given.duration("backlog-after").value_or(settings.backlog_after);
  LAKEKIT_TRY(Caretaker opened,
              is_true(given, "background") ? Caretaker::start(path, settings) : Caretaker::open(path, settings));
  *caretaker = new lakekit_caretaker{std::move(opened)};
  return {};
}

Status upkeep(const char* path, const char* const* options, const lakekit_health* health) {
  LAKEKIT_CHECK(require(path));
  LAKEKIT_TRY(const Arguments given, parse_opening(options, {}));
  LAKEKIT_TRY(Table table, Table::open(path, table_options(given, health)));
  LAKEKIT_CHECK(run_upkeep(table));
  return {};
}

Status ship(const char* path, const char* target, const char* const* options, const lakekit_health* health) {
  LAKEKIT_CHECK(require(path && target));
  LAKEKIT_TRY(const Arguments given,
              parse_opening(options, {{"mode", Kind::choice, "append|mirror", ""}, name_flag, bandwidth_flag}));
  LAKEKIT_TRY(Table table, Table::open(path, table_options(given, health)));
  LAKEKIT_CHECK(sync(table, target,
                     {.mode = given.text("mode") == "mirror" ? SyncMode::mirror : SyncMode::append,
                      .bandwidth = given.size("bandwidth").value_or(0),
                      .name = given.text("name")}));
  return {};
}

Status mend(const char* path, const char* const* options, const lakekit_health* health, uint64_t* rows_lost) {
  if (rows_lost) *rows_lost = 0;
  LAKEKIT_CHECK(require(path));
  LAKEKIT_TRY(const Arguments given, parse_opening(options, {truth("dry-run")}));
  LAKEKIT_TRY(const RepairReport report, repair(path, {.dry_run = is_true(given, "dry-run"),
                                                       .durability = cli::durability_of(given),
                                                       .resources = cli::resources_of(given)}));
  if (rows_lost) *rows_lost = report.rows_lost;
  if (const HealthCallback tell = callback_of(health)) {
    for (const Fault& fault : report.mended) {
      tell({HealthKind::damage, local_storage()->now(), path, detail::concat(fault.problem, "; ", fault.remedy)});
    }
  }
  if (report.left.empty()) return {};
  return detail::fail(Errc::corrupt, report.left[0].problem, "; ", report.left[0].remedy);
}

}  // namespace
}  // namespace lakekit::capi

namespace capi = lakekit::capi;

lakekit_error* lakekit_appender_open(const char* path, const lakekit_layout* layout, const char* const* options,
                                     const lakekit_health* health, lakekit_appender** appender) {
  return capi::to_c(capi::open_appender(path, layout, options, health, appender));
}

lakekit_error* lakekit_append(lakekit_appender* appender, const void* rows, size_t count) {
  return capi::to_c(capi::append(appender, rows, count));
}

lakekit_error* lakekit_flush(lakekit_appender* appender) {
  return capi::to_c(appender ? appender->log.flush() : capi::require(false));
}

void lakekit_flush_if_due(lakekit_appender* appender) {
  if (appender) appender->log.flush_if_due();
}

void lakekit_appender_close(lakekit_appender* appender) {
  delete appender;
}

lakekit_error* lakekit_caretaker_open(const char* path, const char* const* options, const lakekit_health* health,
                                      lakekit_caretaker** caretaker) {
  return capi::to_c(capi::open_caretaker(path, options, health, caretaker));
}

lakekit_error* lakekit_run_due(lakekit_caretaker* caretaker) {
  return capi::to_c(caretaker ? caretaker->caretaker.run_due() : capi::require(false));
}

lakekit_error* lakekit_ship_now(lakekit_caretaker* caretaker) {
  return capi::to_c(caretaker ? caretaker->caretaker.ship_now() : capi::require(false));
}

void lakekit_caretaker_close(lakekit_caretaker* caretaker) {
  delete caretaker;
}

lakekit_error* lakekit_upkeep(const char* path, const char* const* options, const lakekit_health* health) {
  return capi::to_c(capi::upkeep(path, options, health));
}

lakekit_error* lakekit_sync(const char* path, const char* target, const char* const* options,
                            const lakekit_health* health) {
  return capi::to_c(capi::ship(path, target, options, health));
}

lakekit_error* lakekit_repair(const char* path, const char* const* options, const lakekit_health* health,
                              uint64_t* rows_lost) {
  return capi::to_c(capi::mend(path, options, health, rows_lost));
}
