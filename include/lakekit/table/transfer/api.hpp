// The public headers of table/transfer/.
#pragma once

#include "lakekit/core/config.hpp"
