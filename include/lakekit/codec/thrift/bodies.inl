// The bodies of codec/thrift/.
#pragma once

#include "lakekit/codec/thrift/reader.inl"
#include "lakekit/codec/thrift/writer.inl"
