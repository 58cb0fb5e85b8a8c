// Where files live: one interface, and what stands behind it.
#pragma once

#include "lakekit/codec.hpp"

#include "lakekit/storage/api.hpp"
#include "lakekit/storage/s3/api.hpp"

#if LAKEKIT_BODIES
#include "lakekit/storage/bodies.inl"
#include "lakekit/storage/s3/bodies.inl"
#endif
