// The bodies of storage/.
#pragma once

#include "lakekit/storage/fault_storage.inl"
#include "lakekit/storage/file_system/file_system.inl"
#include "lakekit/storage/file_system/files.inl"
#include "lakekit/storage/file_system/posix.inl"
#include "lakekit/storage/input_stream.inl"
#include "lakekit/storage/memory_storage.inl"
#include "lakekit/storage/path.inl"
#include "lakekit/storage/simulation/simulated_file_system.inl"
#include "lakekit/storage/simulation/tree.inl"
#include "lakekit/storage/storage.inl"
