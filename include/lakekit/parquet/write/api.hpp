// The public headers of parquet/write/.
#pragma once

#include "lakekit/parquet/write/writer.hpp"
