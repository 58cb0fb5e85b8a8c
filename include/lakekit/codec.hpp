// Bytes and integers, without I/O: kernels, integer codes, compression and wire formats.
#pragma once

#include "lakekit/detail/platform/hide_macros.h"

#include "lakekit/core.hpp"

#include "lakekit/api/codec/codecs.hpp"
#include "lakekit/api/codec/compression.hpp"
#include "lakekit/api/codec/elias.hpp"

#if LAKEKIT_BODIES
#include "lakekit/detail/codec/simd/bitmaps.inl"
#include "lakekit/detail/codec/simd/compare.inl"
#include "lakekit/detail/codec/simd/dispatch.inl"

#include "lakekit/detail/codec/hash.inl"

#include "lakekit/detail/codec/integers/delta_packed.inl"
#include "lakekit/detail/codec/integers/elias.inl"
#include "lakekit/detail/codec/integers/morton.inl"
#include "lakekit/detail/codec/integers/rle.inl"

#include "lakekit/detail/codec/alp/decode.inl"
#include "lakekit/detail/codec/alp/encode.inl"

#include "lakekit/detail/codec/compression/compression.inl"
#include "lakekit/detail/codec/compression/lz4.inl"
#include "lakekit/detail/codec/compression/snappy.inl"
#include "lakekit/detail/codec/compression/stream.inl"

#include "lakekit/detail/codec/json/node.inl"
#include "lakekit/detail/codec/json/parse_number.inl"
#include "lakekit/detail/codec/json/reader.inl"
#include "lakekit/detail/codec/json/write_number.inl"
#include "lakekit/detail/codec/json/writer.inl"

#include "lakekit/detail/codec/thrift/reader.inl"
#include "lakekit/detail/codec/thrift/writer.inl"

#include "lakekit/detail/codec/roaring/portable.inl"
#include "lakekit/detail/codec/roaring/roaring.inl"

#include "lakekit/detail/codec/spans/codecs.inl"
#endif

#include "lakekit/detail/platform/restore_macros.h"
