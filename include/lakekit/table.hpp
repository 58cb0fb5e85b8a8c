// Delta tables, transactions, and the operations on them.
#pragma once

#include "lakekit/hudi.hpp"
#include "lakekit/log.hpp"
#include "lakekit/text.hpp"

#include "lakekit/table/api.hpp"
#include "lakekit/table/files/api.hpp"
#include "lakekit/table/optimize/api.hpp"
#include "lakekit/table/rows/api.hpp"
#include "lakekit/table/transfer/api.hpp"
#include "lakekit/table/upkeep/api.hpp"

#if LAKEKIT_BODIES
#include "lakekit/table/bodies.inl"
#include "lakekit/table/files/bodies.inl"
#include "lakekit/table/optimize/bodies.inl"
#include "lakekit/table/rows/bodies.inl"
#include "lakekit/table/transfer/bodies.inl"
#include "lakekit/table/upkeep/bodies.inl"
#endif
