// The public headers of codec/.
#pragma once

#include "lakekit/codec/compression.hpp"
#include "lakekit/codec/elias.hpp"
#include "lakekit/core/config.hpp"
