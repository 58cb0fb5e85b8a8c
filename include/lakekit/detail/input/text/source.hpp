// What all inputs have in common, and what the text formats have: sampling, widening and waiting.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "lakekit/detail/input/text/evidence.hpp"
#include "lakekit/detail/input/text/lookahead.hpp"
#include "lakekit/detail/input/text/window.hpp"

namespace lakekit::detail::input {

/// A record may be this long.
inline constexpr size_t max_record_bytes = size_t{256} << 20;
/// An input may have this many columns, nested ones included.
inline constexpr size_t max_columns = 20'000;
/// The column that lists what a row leaves out.
inline constexpr std::string_view unchanged_column = "_unchanged";

inline Field unchanged_field() {
  return {std::string(unchanged_column), Type::list({.type = TypeId::string})};
}

/// One input among several.
class Input : public BatchSource {
 public:
  /// Goes back to the first row, and frees what it can until it is read again.
  virtual Status rewind() = 0;
  /// True if the column is a string only for want of values.
  virtual bool is_undecided(size_t /*column*/) const { return false; }
  /// False if the column may hold a number that a double would round.
  virtual bool fits_double(size_t column) const {
    const Type& type = schema()[column].type;
    return type.id() != TypeId::decimal || type.precision() <= 15;
  }
  /// Reads its columns as the types that `schema` has for them, if it can.
  virtual Status adopt(const Schema& /*schema*/) { return {}; }
};

class TextSource : public Input {
 public:
  /// Reads a sample and settles the schema.
  Status start();

  const Schema& schema() const final { return batch_.schema; }
  LAKEKIT_INLINE Result<const Batch*> next() final;
  LAKEKIT_INLINE Status rewind() final;
  LAKEKIT_INLINE Status adopt(const Schema& schema) final;
  LAKEKIT_INLINE std::string place_of(size_t row) const final;

 protected:
  TextSource(Window window, InputOptions options) : window_(std::move(window)), options_(std::move(options)) {}
  /// For `twin`. The copy has no input, and tells the caller nothing.
  TextSource(const TextSource& original);

  /// Looks at the start of the input, which is all of it if `last`. False if it is too short to tell anything.
  virtual Result<bool> read_layout(std::string_view text, bool last) = 0;
  /// The next `observe` or `convert` is given the start of the input.
  virtual void restart() = 0;
  /// Drops what was observed, since it is about to be observed again.
  virtual void forget() = 0;
  /// Learns from the whole records at the front of `text`, and returns their length.
  virtual Result<size_t> observe(std::string_view text, bool last) = 0;
  /// Chooses how to read each column from what was observed, and sets the schema of `batch_`. True if that changed.
  virtual Result<bool> plan() = 0;
  /// Fixes the type of a column.
  virtual void declare(size_t column, const Type& type) = 0;
  /// Makes `batch_` of whole records at the front of `text`, and returns their length.
  virtual Result<size_t> convert(std::string_view text, bool last) = 0;
  /// Where a row of the latest `convert` starts; null if there is no such row.
  virtual const char* start_of(size_t row) const = 0;

  /// A guess at the length that `convert` returns for `text`, which is not the last. 0 if a twin could not convert it.
  virtual size_t foresee(std::string_view text) const = 0;
  /// A source with the same plan, to convert text on another thread.
  virtual std::unique_ptr<TextSource> twin() const = 0;

  /// Tells the caller, unless something was said on this `topic` before.
  void remark(std::string_view topic, std::string_view line);
  /// Counts a row that is left out, for one remark on all of them. `why` is a literal.
  void count_skipped(const char* row, const char* why);
  bool rejects() const { return options_.on_reject != nullptr; }

  Window window_;
  InputOptions options_;
  Batch batch_;
  /// Set with an error from `convert` that a look at the whole input may mend.
  bool may_widen_ = false;
  /// True once every record has been observed.
  bool surveyed_ = false;
  /// Remarks on the latest `plan`, which are made if it is used.
  std::vector<std::string> plan_remarks_;

 private:
  friend class Lookahead;

  enum class Progress : uint8_t { advanced, idle, ended };
  using Step = Result<size_t> (TextSource::*)(std::string_view, bool);

  Status read_sample();
  Result<Progress> advance(Step step);
  Result<Progress> convert_next();
  Status survey();
  Error widen(Error cause);
  void report_skipped();

  Status failure_;
  std::unique_ptr<Lookahead> lookahead_;
  bool has_spoken_ = false;  // of a twin: it had a remark to make, or a row to reject
  std::set<std::string, std::less<>> topics_;
  uint64_t skipped_ = 0;
  uint64_t first_skipped_line_ = 0;
  const char* why_skipped_ = "";
};

/// Rows of all `inputs`, with the union of their columns.
Result<std::unique_ptr<BatchSource>> concatenate(std::vector<std::unique_ptr<Input>> inputs,
                                                 const InputOptions& options);

}  // namespace lakekit::detail::input
