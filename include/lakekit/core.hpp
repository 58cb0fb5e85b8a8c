// Errors, buffers, memory budgets and threads.
#pragma once

#include "lakekit/detail/platform/hide_macros.h"

#include "lakekit/api/core/buffer.hpp"
#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/int128.hpp"
#include "lakekit/api/core/port.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/core/result.hpp"
#include "lakekit/api/core/units.hpp"

#if LAKEKIT_BODIES
#include "lakekit/detail/core/background_thread.inl"
#include "lakekit/detail/core/bits.inl"
#include "lakekit/detail/core/buffer.inl"
#include "lakekit/detail/core/concat.inl"
#include "lakekit/detail/core/int128.inl"
#include "lakekit/detail/core/parallel.inl"
#include "lakekit/detail/core/pattern.inl"
#include "lakekit/detail/core/resources.inl"
#include "lakekit/detail/core/result.inl"
#include "lakekit/detail/core/strings.inl"
#include "lakekit/detail/core/units.inl"
#include "lakekit/detail/core/uuid.inl"
#endif

#include "lakekit/detail/platform/restore_macros.h"
