// The bodies of parquet/write/.
#pragma once
