// The bodies of codec/roaring/.
#pragma once
