// The bodies of data/format/.
#pragma once

#include "lakekit/data/format/calendar.inl"
#include "lakekit/data/format/decimal.inl"
#include "lakekit/data/format/value_text.inl"
