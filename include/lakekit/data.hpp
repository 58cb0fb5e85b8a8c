// Types, columns and batches, struct mapping, and the Arrow C interface.
#pragma once

#include "lakekit/codec.hpp"

#include "lakekit/data/api.hpp"
#include "lakekit/data/cast/api.hpp"
#include "lakekit/data/format/api.hpp"

#if LAKEKIT_BODIES
#include "lakekit/data/bodies.inl"
#include "lakekit/data/cast/bodies.inl"
#include "lakekit/data/format/bodies.inl"
#endif
