// The bodies of codec/simd/.
#pragma once
