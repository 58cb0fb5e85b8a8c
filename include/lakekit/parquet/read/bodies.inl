// The bodies of parquet/read/.
#pragma once
