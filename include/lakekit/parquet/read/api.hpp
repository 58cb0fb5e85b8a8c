// The public headers of parquet/read/.
#pragma once

#include "lakekit/parquet/read/inspect.hpp"
#include "lakekit/parquet/read/reader.hpp"
#include "lakekit/parquet/read/scan.hpp"
