// The bodies of table/rows/.
#pragma once

#include "lakekit/table/rows/deleted_keys.inl"
#include "lakekit/table/rows/editor.inl"
#include "lakekit/table/rows/events.inl"
#include "lakekit/table/rows/join.inl"
#include "lakekit/table/rows/keys.inl"
#include "lakekit/table/rows/merge.inl"
#include "lakekit/table/rows/modify.inl"
#include "lakekit/table/rows/spool.inl"
#include "lakekit/table/rows/survey.inl"
#include "lakekit/table/rows/upsert.inl"
