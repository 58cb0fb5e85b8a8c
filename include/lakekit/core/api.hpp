// The public headers of core/.
#pragma once

#include "lakekit/core/buffer.hpp"
#include "lakekit/core/config.hpp"
#include "lakekit/core/int128.hpp"
#include "lakekit/core/resources.hpp"
#include "lakekit/core/result.hpp"
#include "lakekit/core/units.hpp"
