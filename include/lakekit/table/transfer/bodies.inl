// The bodies of table/transfer/.
#pragma once

#include "lakekit/table/transfer/adoption.inl"
#include "lakekit/table/transfer/convert.inl"
#include "lakekit/table/transfer/convert_hudi.inl"
#include "lakekit/table/transfer/convert_parquet.inl"
#include "lakekit/table/transfer/copier.inl"
#include "lakekit/table/transfer/manifest.inl"
#include "lakekit/table/transfer/positions.inl"
#include "lakekit/table/transfer/schema_union.inl"
#include "lakekit/table/transfer/shipment.inl"
#include "lakekit/table/transfer/sync.inl"
#include "lakekit/table/transfer/sync_append.inl"
#include "lakekit/table/transfer/sync_mirror.inl"
