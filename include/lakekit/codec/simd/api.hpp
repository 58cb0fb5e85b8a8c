// The public headers of codec/simd/.
#pragma once

#include "lakekit/core/config.hpp"
