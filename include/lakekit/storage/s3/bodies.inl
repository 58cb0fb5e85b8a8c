// The bodies of storage/s3/.
#pragma once

#include "lakekit/storage/s3/client.inl"
#include "lakekit/storage/s3/curl.inl"
#include "lakekit/storage/s3/download.inl"
#include "lakekit/storage/s3/s3_storage.inl"
#include "lakekit/storage/s3/settings.inl"
#include "lakekit/storage/s3/sha256.inl"
#include "lakekit/storage/s3/upload.inl"
#include "lakekit/storage/s3/wire.inl"
