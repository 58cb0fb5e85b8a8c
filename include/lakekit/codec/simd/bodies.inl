// The bodies of codec/simd/.
#pragma once

#include "lakekit/codec/simd/compare.inl"
#include "lakekit/codec/simd/dispatch.inl"
