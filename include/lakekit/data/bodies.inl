// The bodies of data/.
#pragma once

#include "lakekit/data/arrow/export.inl"
#include "lakekit/data/arrow/import.inl"
#include "lakekit/data/arrow/import_plan.inl"
#include "lakekit/data/builder.inl"
#include "lakekit/data/column.inl"
#include "lakekit/data/select.inl"
#include "lakekit/data/struct_mapping.inl"
#include "lakekit/data/type.inl"
#include "lakekit/data/type_parser.inl"
#include "lakekit/data/validate.inl"
#include "lakekit/data/value.inl"
