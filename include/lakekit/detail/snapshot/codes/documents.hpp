// Sequences of JSON texts, stored exactly, as a few skeletons and a sequence of texts for each place in them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/snapshot/codes/describe.hpp"
#include "lakekit/detail/snapshot/codes/texts.hpp"

namespace lakekit::detail::index {

/// `documents` is not empty. Any text will do, but only JSON objects are taken apart.
Status append_documents(std::string& out, std::span<const std::string_view> documents, Compressor& compressor);

class DocumentReader {
 public:
  /// With `names`, it decodes and spells only the top level's plain values, and those under `ANY.names...`.
  Status open(Input in, std::span<const std::string> names, Decompressor& decompressor);
  void next(Speller& out);
  void skip(size_t count);
  /// The size of each sequence.
  const std::vector<Description::Part>& parts() const { return parts_; }

 private:
  /// Fixed text, then the next text of a sequence.
  struct Step {
    std::string text;
    size_t sequence;
  };
  struct Shape {
    std::vector<Step> steps;
    std::string ending;
  };

  DictionaryReader skeletons_;
  std::vector<Shape> shapes_;
  std::vector<TextReader> sequences_;
  std::vector<Description::Part> parts_;
  Reservation held_;
};

}  // namespace lakekit::detail::index
