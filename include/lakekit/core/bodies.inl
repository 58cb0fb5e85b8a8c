// The bodies of core/.
#pragma once

#include "lakekit/core/bits.inl"
#include "lakekit/core/buffer.inl"
#include "lakekit/core/concat.inl"
#include "lakekit/core/int128.inl"
#include "lakekit/core/parallel.inl"
#include "lakekit/core/resources.inl"
#include "lakekit/core/result.inl"
#include "lakekit/core/strings.inl"
#include "lakekit/core/units.inl"
#include "lakekit/core/uuid.inl"
