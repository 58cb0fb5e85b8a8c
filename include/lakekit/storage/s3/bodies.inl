// The bodies of storage/s3/.
#pragma once

#include "lakekit/storage/s3/s3_storage.inl"
