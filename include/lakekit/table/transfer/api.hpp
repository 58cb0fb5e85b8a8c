// The public headers of table/transfer/.
#pragma once

#include "lakekit/table/transfer/convert.hpp"
#include "lakekit/table/transfer/manifest.hpp"
#include "lakekit/table/transfer/sync.hpp"
