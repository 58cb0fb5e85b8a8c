// The public headers of log/.
#pragma once

#include "lakekit/log/snapshot.hpp"
