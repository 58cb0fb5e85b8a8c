// Sequences of JSON texts. A skeleton is the text with `0` in place of each value that is not an object.
#pragma once

#include <algorithm>
#include <functional>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/codec/json/reader.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/snapshot/codes/documents.hpp"

namespace lakekit::detail::index {

/// An object that lies deeper is one value.
inline constexpr size_t deepest_object = 66;
/// A text with more values, or that would bring the sequences to more, is one value.
inline constexpr size_t most_sequences = 8192;

using KeyPath = std::vector<std::string>;
using ValueVisitor = std::function<void(const KeyPath&, std::string_view value)>;

inline void visit_values(json::Reader& reader, KeyPath& path, const ValueVisitor& visit) {
  if (reader.peek() != json::Kind::object || path.size() == deepest_object) {
    const std::string_view value = reader.skip();
    if (!reader.failed()) visit(path, value);
    return;
  }
  reader.enter_object();
  for (std::string_view key; reader.next_key(key); path.pop_back()) {
    path.emplace_back(key);
    visit_values(reader, path, visit);
  }
}

/// Visits the values in order. False if `text` is not JSON.
inline bool visit_values(std::string_view text, const ValueVisitor& visit) {
  json::Reader reader(text);
  KeyPath path;
  visit_values(reader, path, visit);
  return reader.at_end() && !reader.failed();
}

/// Numbers the paths as they first appear.
inline size_t sequence_of(const KeyPath& path, DictionaryWriter& paths) {
  std::string joined;
  for (const std::string& key : path) append_field(joined, key);
  return paths.add(joined);
}

LAKEKIT_INLINE Status append_documents(std::string& out, std::span<const std::string_view> documents,
                                       Compressor& compressor) {
  DictionaryWriter skeletons;
  DictionaryWriter paths;
  std::vector<std::vector<int64_t>> shapes;
  std::vector<std::vector<std::string_view>> sequences;
  std::vector<std::string_view> values;
  std::string skeleton;
  for (const std::string_view document : documents) {
    values.clear();
    const bool is_json =
        visit_values(document, [&](const KeyPath&, std::string_view value) { values.push_back(value); });
    if (!is_json || paths.entries() + values.size() >= most_sequences) values.assign(1, document);
    skeleton.clear();
    const char* copied = document.data();
    for (const std::string_view value : values) {
      skeleton.append(copied, value.data()) += '0';
      copied = value.data() + value.size();
    }
    skeleton.append(copied, document.data() + document.size());
    const size_t shape = skeletons.add(skeleton);
    if (shape == shapes.size()) {
      shapes.emplace_back();
      visit_values(skeleton, [&](const KeyPath& path, std::string_view) {
        shapes.back().push_back(static_cast<int64_t>(sequence_of(path, paths)));
      });
      sequences.resize(paths.entries());
    }
    for (size_t i = 0; i < values.size(); ++i) sequences[static_cast<size_t>(shapes[shape][i])].push_back(values[i]);
  }
  std::string field;
  LAKEKIT_CHECK(skeletons.append_to(field, compressor));
  for (const auto& sequence : sequences) LAKEKIT_CHECK(append_texts(field, sequence, compressor));
  append_field(out, field);
  return {};
}

inline bool is_wanted(const KeyPath& path, std::span<const std::string> names) {
  for (size_t i = 1; i < path.size() && i <= names.size(); ++i) {
    if (!equals_ignoring_case(path[i], names[i - 1])) return false;
  }
  return true;
}

/// The JSON between a value at `from` and one at `to`. No path is the start or the end of the text.
inline std::string text_between(const KeyPath& from, const KeyPath& to) {
  size_t shared = 0;
  while (shared + 1 < std::min(from.size(), to.size()) && from[shared] == to[shared]) ++shared;
  std::string text(from.size() - shared, '}');
  if (!from.empty() && !to.empty()) text.back() = ',';
  for (size_t i = shared; i < to.size(); ++i) {
    if (i > shared || from.empty()) text += '{';
    json::append_string(text, to[i]);
    text += ':';
  }
  return text;
}

LAKEKIT_INLINE Status DocumentReader::open(Input in, std::span<const std::string> names, Decompressor& decompressor) {
  LAKEKIT_CHECK(skeletons_.open(in, decompressor));
  DictionaryWriter paths;
  std::vector<int64_t> readers;  // of each path; -1 if it is not wanted
  for (const std::string_view skeleton : skeletons_.entries()) {
    LAKEKIT_CHECK(held_.grow(sizeof(Shape) + uint64_t{skeleton.size()} * 8));
    Shape& shape = shapes_.emplace_back();
    const char* copied = skeleton.data();
    KeyPath previous;
    const bool is_json = visit_values(skeleton, [&](const KeyPath& path, std::string_view value) {
      if (in.damaged()) return;
      const size_t sequence = sequence_of(path, paths);
      if (sequence > most_sequences) return in.mark_damaged();
      if (sequence == readers.size()) {
        const Input texts = in.field();
        parts_.push_back({join(path, "."), texts.rest().size()});
        readers.push_back(is_wanted(path, names) ? static_cast<int64_t>(sequences_.size()) : -1);
        Status opened = readers.back() < 0 ? Status() : sequences_.emplace_back().open(texts, decompressor);
        if (!opened) return in.fail(std::move(opened).error());
      }
      if (readers[sequence] < 0) return;
      shape.steps.push_back({names.empty() ? std::string(copied, value.data()) : text_between(previous, path),
                             static_cast<size_t>(readers[sequence])});
      copied = value.data() + value.size();
      previous = path;
    });
    if (!is_json) return damage();
    shape.ending = names.empty() ? std::string(copied, skeleton.data() + skeleton.size()) : text_between(previous, {});
  }
  return in.status();
}

LAKEKIT_INLINE void DocumentReader::next(Speller& out) {
  const Shape& shape = shapes_[skeletons_.next()];
  for (const Step& step : shape.steps) {
    out.append(step.text);
    sequences_[step.sequence].next(out);
  }
  out.append(shape.ending);
}

LAKEKIT_INLINE void DocumentReader::skip(size_t count) {
  skeletons_.skip(count, [&](size_t shape, size_t times) {
    for (const Step& step : shapes_[shape].steps) sequences_[step.sequence].skip(times);
  });
}

}  // namespace lakekit::detail::index
