// Where files live: one interface, and what stands behind it.
#pragma once

#include "lakekit/detail/platform/hide_macros.h"

#include "lakekit/codec.hpp"

#include "lakekit/api/storage/fault_storage.hpp"
#include "lakekit/api/storage/s3_storage.hpp"
#include "lakekit/api/storage/storage.hpp"

#if LAKEKIT_BODIES
#include "lakekit/detail/storage/path.inl"
#include "lakekit/detail/storage/storage.inl"

#include "lakekit/detail/storage/file_system/file_system.inl"
#include "lakekit/detail/storage/file_system/files.inl"
#include "lakekit/detail/storage/file_system/input_stream.inl"

#include "lakekit/detail/platform/files/local.inl"
#include "lakekit/detail/platform/files/posix.inl"
#include "lakekit/detail/platform/files/posix_stream.inl"
#include "lakekit/detail/platform/files/windows.inl"
#include "lakekit/detail/platform/files/windows_names.inl"
#include "lakekit/detail/platform/files/windows_stream.inl"

#include "lakekit/detail/storage/simulation/fault_storage.inl"
#include "lakekit/detail/storage/simulation/memory_storage.inl"
#include "lakekit/detail/storage/simulation/simulated_file_system.inl"
#include "lakekit/detail/storage/simulation/tree.inl"

#include "lakekit/detail/storage/s3/client.inl"
#include "lakekit/detail/storage/s3/curl.inl"
#include "lakekit/detail/storage/s3/download.inl"
#include "lakekit/detail/storage/s3/s3_storage.inl"
#include "lakekit/detail/storage/s3/settings.inl"
#include "lakekit/detail/storage/s3/sha256.inl"
#include "lakekit/detail/storage/s3/upload.inl"
#include "lakekit/detail/storage/s3/wire.inl"

#include "lakekit/detail/storage/url/open_storage.inl"
#endif

#include "lakekit/detail/platform/restore_macros.h"
