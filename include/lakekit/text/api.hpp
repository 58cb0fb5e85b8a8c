// The public headers of text/.
#pragma once

#include "lakekit/text/changelog.hpp"
#include "lakekit/text/input.hpp"
#include "lakekit/text/output.hpp"
