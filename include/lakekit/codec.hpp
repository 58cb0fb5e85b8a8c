// Bytes and integers, without I/O: kernels, integer codes, compression and wire formats.
#pragma once

#include "lakekit/core.hpp"

#include "lakekit/codec/api.hpp"
#include "lakekit/codec/avro/api.hpp"
#include "lakekit/codec/json/api.hpp"
#include "lakekit/codec/roaring/api.hpp"
#include "lakekit/codec/simd/api.hpp"
#include "lakekit/codec/thrift/api.hpp"

#if LAKEKIT_BODIES
#include "lakekit/codec/avro/bodies.inl"
#include "lakekit/codec/bodies.inl"
#include "lakekit/codec/json/bodies.inl"
#include "lakekit/codec/roaring/bodies.inl"
#include "lakekit/codec/simd/bodies.inl"
#include "lakekit/codec/thrift/bodies.inl"
#endif
