// The bodies of codec/.
#pragma once

#include "lakekit/codec/compression.inl"
#include "lakekit/codec/delta_packed.inl"
#include "lakekit/codec/elias.inl"
#include "lakekit/codec/hash.inl"
#include "lakekit/codec/lz4.inl"
#include "lakekit/codec/morton.inl"
#include "lakekit/codec/rle.inl"
#include "lakekit/codec/snappy.inl"
