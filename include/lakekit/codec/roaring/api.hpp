// The public headers of codec/roaring/.
#pragma once

#include "lakekit/core/config.hpp"
