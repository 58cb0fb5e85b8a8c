// The public headers of parquet/read/.
#pragma once

#include "lakekit/core/config.hpp"
