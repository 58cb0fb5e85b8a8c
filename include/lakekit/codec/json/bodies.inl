// The bodies of codec/json/.
#pragma once
