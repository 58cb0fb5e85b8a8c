// The bodies of codec/avro/.
#pragma once

#include "lakekit/codec/avro/container.inl"
#include "lakekit/codec/avro/decoder.inl"
#include "lakekit/codec/avro/schema.inl"
