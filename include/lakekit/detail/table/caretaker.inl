// Opening a caretaker.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/ops/caretaker/rounds.hpp"

namespace lakekit {

LAKEKIT_INLINE Result<Caretaker> Caretaker::open(std::string_view path, const CaretakerOptions& options) {
  LAKEKIT_TRY(Location place, open_storage(path, options.table.storage));
  if (!options.ship_to.empty()) LAKEKIT_CHECK(open_storage(options.ship_to, options.sync.storage));
  detail::delta::TableLocation location{std::move(place.storage), std::move(place.path)};
  return Caretaker(std::make_unique<detail::caretaking::Rounds>(std::move(location), options, Table::open));
}

LAKEKIT_INLINE Result<Caretaker> Caretaker::start(std::string_view path, const CaretakerOptions& options) {
  LAKEKIT_TRY(Caretaker caretaker, open(path, options));
  LAKEKIT_CHECK(caretaker.rounds_->start_threads());
  return caretaker;
}

LAKEKIT_INLINE Caretaker::Caretaker(std::unique_ptr<detail::caretaking::Rounds> rounds) : rounds_(std::move(rounds)) {}
LAKEKIT_INLINE Caretaker::Caretaker(Caretaker&& other) noexcept = default;
LAKEKIT_INLINE Caretaker& Caretaker::operator=(Caretaker&& other) noexcept = default;
LAKEKIT_INLINE Caretaker::~Caretaker() = default;

LAKEKIT_INLINE Status Caretaker::run_due() {
  // Shipping comes first, since it makes the table keep what has not been shipped.
  const Status shipped = rounds_->ship(true);
  const Status tended = rounds_->tend();
  return tended ? shipped : tended;
}

LAKEKIT_INLINE Status Caretaker::ship_now() {
  return rounds_->ship(false);
}

}  // namespace lakekit
