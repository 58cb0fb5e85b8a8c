// The public headers of data/format/.
#pragma once

#include "lakekit/data/format/timestamp.hpp"
