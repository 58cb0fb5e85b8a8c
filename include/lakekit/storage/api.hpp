// The public headers of storage/.
#pragma once

#include "lakekit/storage/fault_storage.hpp"
#include "lakekit/storage/memory_storage.hpp"
#include "lakekit/storage/storage.hpp"
