// The public headers of table/.
#pragma once

#include "lakekit/table/alter.hpp"
#include "lakekit/table/changes.hpp"
#include "lakekit/table/open_dataset.hpp"
#include "lakekit/table/options.hpp"
#include "lakekit/table/table.hpp"
#include "lakekit/table/transaction.hpp"
