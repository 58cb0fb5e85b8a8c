// Delta's log: actions, checkpoints and snapshots.
#pragma once

#include "lakekit/scan.hpp"

#include "lakekit/log/api.hpp"
#include "lakekit/log/index/api.hpp"

#if LAKEKIT_BODIES
#include "lakekit/log/bodies.inl"
#include "lakekit/log/index/bodies.inl"
#endif
