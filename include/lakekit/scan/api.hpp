// The public headers of scan/.
#pragma once

#include "lakekit/scan/dataset.hpp"
#include "lakekit/scan/scan.hpp"
