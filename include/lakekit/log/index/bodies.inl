// The bodies of log/index/.
#pragma once

#include "lakekit/log/index/columns.inl"
#include "lakekit/log/index/container.inl"
#include "lakekit/log/index/describe.inl"
#include "lakekit/log/index/dictionary.inl"
#include "lakekit/log/index/documents.inl"
#include "lakekit/log/index/file_block.inl"
#include "lakekit/log/index/history_pack.inl"
#include "lakekit/log/index/index.inl"
#include "lakekit/log/index/integers.inl"
#include "lakekit/log/index/statistics_index.inl"
#include "lakekit/log/index/texts.inl"
#include "lakekit/log/index/tokens.inl"
#include "lakekit/log/index/wire.inl"
