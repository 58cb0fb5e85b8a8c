// Sequences of integers. All arithmetic wraps at 64 bits.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>

#include "lakekit/api/codec/elias.hpp"
#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/simd/kernels.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/snapshot/codes/integers.hpp"

namespace lakekit::detail::index {

inline constexpr size_t block_values = 512;
/// Smaller blocks would not repay the sizes of four streams.
inline constexpr size_t fewest_interleaved = 128;

/// A block's form is one coding, plus flags.
struct Form {
  enum : unsigned { constant = 0, packed = 1, gamma = 2, delta = 3, coding = 3, gaps = 4, centred = 8, all = 15 };
};

/// Each value, or each gap, is `base + scale * residue`.
struct BlockPlan {
  unsigned form = 0;
  unsigned width = 0;
  uint64_t base = 0;
  uint64_t scale = 0;
  uint64_t bits = 0;
  uint64_t residues[block_values];
};

/// The middle of a few spread-out terms: near enough to the median, and the usual term if there is one.
inline int64_t typical_term(std::span<const int64_t> terms) {
  constexpr size_t samples = 31;
  int64_t sorted[samples];
  for (size_t i = 0; i < samples; ++i) {
    const int64_t term = terms[i * terms.size() / samples];
    size_t place = i;
    for (; place > 0 && sorted[place - 1] > term; --place) sorted[place] = sorted[place - 1];
    sorted[place] = term;
  }
  return sorted[samples / 2];
}

inline void choose_coding(size_t count, BlockPlan& plan) {
  uint64_t any = 0;
  uint64_t gamma_bits = count >= fewest_interleaved ? 40 : 0;
  uint64_t delta_bits = gamma_bits;
  for (const uint64_t residue : std::span(plan.residues, count)) {
    any |= residue;
    gamma_bits += elias::code_length(Elias::gamma, residue);
    delta_bits += elias::code_length(Elias::delta, residue);
  }
  plan.width = static_cast<unsigned>(std::bit_width(any));
  const uint64_t packed_bits = uint64_t{plan.width} * count;
  plan.bits = std::min({packed_bits, gamma_bits, delta_bits});
  if (any != 0)
    plan.form |= plan.bits == packed_bits ? Form::packed : plan.bits == gamma_bits ? Form::gamma : Form::delta;
  if (plan.form & Form::gaps) plan.bits += 16;  // the start
}

inline void plan_block(std::span<const int64_t> values, unsigned flags, BlockPlan& plan) {
  int64_t gaps[block_values];
  std::span<const int64_t> terms = values;
  if (flags & Form::gaps) {
    for (size_t i = 1; i < values.size(); ++i) {
      gaps[i - 1] = static_cast<int64_t>(static_cast<uint64_t>(values[i]) - static_cast<uint64_t>(values[i - 1]));
    }
    terms = {gaps, values.size() - 1};
  }
  const int64_t base = flags & Form::centred ? typical_term(terms) : simd::min_max(terms.data(), terms.size()).min;
  const auto distance = [&](int64_t term) {
    return static_cast<uint64_t>(std::max(term, base)) - static_cast<uint64_t>(std::min(term, base));
  };
  plan.form = flags;
  plan.base = static_cast<uint64_t>(base);
  plan.scale = 0;
  for (size_t i = 0; i < terms.size() && plan.scale != 1; ++i) plan.scale = std::gcd(plan.scale, distance(terms[i]));
  uint64_t* residue = plan.residues;
  if (flags & Form::gaps) *residue++ = 0;  // the start is chosen to make it so
  for (const int64_t term : terms) {
    const uint64_t steps = plan.scale > 1 ? distance(term) / plan.scale : distance(term);
    *residue++ = flags & Form::centred ? zigzag_encode(static_cast<int64_t>(term < base ? 0 - steps : steps)) : steps;
  }
  choose_coding(values.size(), plan);
}

inline Elias elias_code(unsigned form) {
  return (form & Form::coding) == Form::gamma ? Elias::gamma : Elias::delta;
}

inline Status append_block(std::string& out, std::span<const int64_t> values) {
  BlockPlan plans[2];
  BlockPlan* best = &plans[0];
  BlockPlan* tried = &plans[1];
  plan_block(values, 0, *best);
  for (unsigned flags = Form::gaps; flags < Form::all && values.size() > 1 && best->bits > 16; flags += Form::gaps) {
    plan_block(values, flags, *tried);
    if (tried->bits < best->bits) std::swap(best, tried);
  }
  append_varint(out, values.size());
  append_varint(out, best->form);
  append_signed(out, static_cast<int64_t>(best->base));
  if (best->form & Form::gaps) append_signed(out, static_cast<int64_t>(static_cast<uint64_t>(values[0]) - best->base));
  if ((best->form & Form::coding) == Form::constant) return {};
  append_varint(out, best->scale);
  Buffer codes;
  if ((best->form & Form::coding) == Form::packed) {
    LAKEKIT_CHECK(codes.reset(bytes_for_bits(values.size() * best->width)));
    simd::kernels().pack64(best->residues, best->width, values.size(), codes.data());
    append_varint(out, best->width);
    out += codes.text();
  } else {
    LAKEKIT_CHECK(elias::encode(elias_code(best->form), values.size() >= fewest_interleaved,
                                {best->residues, values.size()}, codes));
    append_field(out, codes.text());
  }
  return {};
}

LAKEKIT_INLINE Status append_integers(std::string& out, std::span<const int64_t> values) {
  std::string blocks;
  while (!values.empty()) {
    size_t count = 1;
    while (count < values.size() && values[count] == values[0]) ++count;
    if (count >= block_values / 8) {
      append_varint(blocks, count);
      append_varint(blocks, Form::constant);
      append_signed(blocks, values[0]);
    } else {
      count = std::min(block_values, values.size());
      LAKEKIT_CHECK(append_block(blocks, values.first(count)));
    }
    values = values.subspan(count);
  }
  append_field(out, blocks);
  return {};
}

LAKEKIT_INLINE void IntegerReader::next_block() {
  position_ = decoded_ = 0;
  count_ = in_.number_up_to(INT32_MAX);
  form_ = static_cast<unsigned>(in_.number_up_to(Form::all));
  base_ = static_cast<uint64_t>(in_.signed_number());
  if (form_ & Form::gaps) start_ = static_cast<uint64_t>(in_.signed_number());
  if ((form_ & Form::coding) != Form::constant) {
    if (count_ > block_values) in_.mark_damaged();
    scale_ = in_.number();
    const bool is_packed = (form_ & Form::coding) == Form::packed;
    if (is_packed) width_ = static_cast<unsigned>(in_.number_up_to(64));
    codes_ = in_.take(is_packed ? bytes_for_bits(count_ * width_) : in_.number());
  }
  if (count_ != 0 && !in_.damaged()) return;
  in_.mark_damaged();
  count_ = INT32_MAX;
  base_ = form_ = 0;
}

LAKEKIT_INLINE Status IntegerReader::decode_block() {
  LAKEKIT_CHECK(values_.reset(count_ * sizeof(uint64_t)));
  const std::span values(values_.as<uint64_t>(), count_);
  if ((form_ & Form::coding) == Form::packed) {
    simd::kernels().unpack64(codes_, width_, count_, values.data());
  } else {
    LAKEKIT_CHECK(elias::decode(elias_code(form_), count_ >= fewest_interleaved, codes_, values));
  }
  const bool centred = form_ & Form::centred;
  const uint64_t base = base_;
  const uint64_t scale = scale_;
  for (uint64_t& value : values) value = base + scale * (centred ? static_cast<uint64_t>(zigzag_decode(value)) : value);
  if (form_ & Form::gaps) simd::kernels().prefix_sum64(values.data(), count_, 0, start_);
  decoded_ = count_;
  return {};
}

LAKEKIT_INLINE int64_t IntegerReader::next_slowly() {
  if (position_ == count_) next_block();
  if ((form_ & Form::coding) == Form::constant) {
    ++position_;
    return static_cast<int64_t>(form_ & Form::gaps ? start_ + base_ * position_ : base_);
  }
  if (Status decoded = decode_block(); !decoded) {
    in_.fail(std::move(decoded).error());
    next_block();
    return 0;
  }
  return values_.as<int64_t>()[position_++];
}

LAKEKIT_INLINE void IntegerReader::skip(size_t count) {
  while (count > count_ - position_) {
    count -= count_ - position_;
    next_block();
  }
  position_ += count;
}

}  // namespace lakekit::detail::index
