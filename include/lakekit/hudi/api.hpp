// The public headers of hudi/.
#pragma once

#include "lakekit/hudi/snapshot.hpp"
