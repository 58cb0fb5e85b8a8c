// The public headers of data/.
#pragma once

#include "lakekit/data/arrow/arrow.hpp"
#include "lakekit/data/batch.hpp"
#include "lakekit/data/builder.hpp"
#include "lakekit/data/structs.hpp"
