// The public headers of codec/.
#pragma once

#include "lakekit/core/config.hpp"
