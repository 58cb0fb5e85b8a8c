// The public headers of codec/json/.
#pragma once

#include "lakekit/core/config.hpp"
