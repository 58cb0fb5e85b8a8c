// The bodies of codec/avro/.
#pragma once
