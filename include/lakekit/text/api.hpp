// The public headers of text/.
#pragma once

#include "lakekit/core/config.hpp"
