// The public headers of table/rows/.
#pragma once

#include "lakekit/table/rows/modify.hpp"
#include "lakekit/table/rows/upsert.hpp"
