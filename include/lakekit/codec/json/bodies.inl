// The bodies of codec/json/.
#pragma once

#include "lakekit/codec/json/node.inl"
#include "lakekit/codec/json/parse_number.inl"
#include "lakekit/codec/json/reader.inl"
#include "lakekit/codec/json/write_number.inl"
#include "lakekit/codec/json/writer.inl"
