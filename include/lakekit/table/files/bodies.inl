// The bodies of table/files/.
#pragma once

#include "lakekit/table/files/buckets.inl"
#include "lakekit/table/files/data_writer.inl"
#include "lakekit/table/files/file_maker.inl"
#include "lakekit/table/files/partitioner.inl"
#include "lakekit/table/files/spill_format.inl"
