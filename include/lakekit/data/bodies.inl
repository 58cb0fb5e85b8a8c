// The bodies of data/.
#pragma once

#include "lakekit/data/builder.inl"
#include "lakekit/data/column.inl"
#include "lakekit/data/select.inl"
#include "lakekit/data/type.inl"
#include "lakekit/data/type_parser.inl"
#include "lakekit/data/validate.inl"
#include "lakekit/data/value.inl"
