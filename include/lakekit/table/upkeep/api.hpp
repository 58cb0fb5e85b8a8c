// The public headers of table/upkeep/.
#pragma once

#include "lakekit/table/upkeep/restore.hpp"
#include "lakekit/table/upkeep/upkeep.hpp"
#include "lakekit/table/upkeep/verify.hpp"
