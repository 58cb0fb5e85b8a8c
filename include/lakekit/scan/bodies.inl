// The bodies of scan/.
#pragma once

#include "lakekit/scan/dataset.inl"
#include "lakekit/scan/file_scan.inl"
