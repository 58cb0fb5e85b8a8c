// Reading Apache Hudi tables.
#pragma once

#include "lakekit/scan.hpp"

#include "lakekit/hudi/api.hpp"

#if LAKEKIT_BODIES
#include "lakekit/hudi/bodies.inl"
#endif
