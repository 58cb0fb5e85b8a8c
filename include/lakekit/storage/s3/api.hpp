// The public headers of storage/s3/.
#pragma once

#include "lakekit/core/config.hpp"
