// All of lakekit.
#pragma once

#include "lakekit/table.hpp"
