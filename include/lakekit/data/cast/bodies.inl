// The bodies of data/cast/.
#pragma once

#include "lakekit/data/cast/cast.inl"
#include "lakekit/data/cast/numbers.inl"
#include "lakekit/data/cast/scalar_cast.inl"
#include "lakekit/data/cast/type_rules.inl"
