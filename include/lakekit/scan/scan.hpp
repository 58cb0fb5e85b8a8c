// `Scan`, `ScanOptions` and `ScanMetrics`. They are declared a layer down, since a lone Parquet file has them too.
#pragma once

#include "lakekit/parquet/read/scan.hpp"
