// The public headers of codec/thrift/.
#pragma once

#include "lakekit/core/config.hpp"
