// The public headers of table/files/.
#pragma once

#include "lakekit/core/config.hpp"
