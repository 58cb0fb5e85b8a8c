// The public headers of parquet/write/.
#pragma once

#include "lakekit/core/config.hpp"
