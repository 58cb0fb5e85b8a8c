// The bodies of text/.
#pragma once

#include "lakekit/text/output.inl"
#include "lakekit/text/variant_encode.inl"
#include "lakekit/text/variant_json.inl"
