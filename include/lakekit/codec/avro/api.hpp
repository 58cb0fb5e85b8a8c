// The public headers of codec/avro/.
#pragma once

#include "lakekit/core/config.hpp"
