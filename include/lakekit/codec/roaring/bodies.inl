// The bodies of codec/roaring/.
#pragma once

#include "lakekit/codec/roaring/portable.inl"
#include "lakekit/codec/roaring/roaring.inl"
