// CSV, JSON Lines and changelogs.
#pragma once

#include "lakekit/parquet.hpp"

#include "lakekit/text/api.hpp"

#if LAKEKIT_BODIES
#include "lakekit/text/bodies.inl"
#endif
