// For each type, the values that readers most often get wrong.
#pragma once

#include <string_view>

namespace lakekit::conformance {

struct EdgeValues {
  std::string_view name;
  std::string_view type;
  std::string_view values;
  bool in_delta;  ///< A table of protocol (1, 2) can hold the type.
};

inline constexpr EdgeValues edge_values[] = {
    {"boolean", "boolean", "true, false, null, true, true, false, false, true, null", true},
    {"int8", "byte", "-128, -1, 0, 127, null", true},
    {"int16", "short", "-32768, -1, 0, 32767, null", true},
    {"int32", "int", "-2147483648, -1, 0, 2147483647, null", true},
    {"int64", "long", "-9223372036854775808, -1, 9007199254740993, 9223372036854775807, null", true},
    {"uint8", "uint8", "0, 128, 255, null", false},
    {"uint16", "uint16", "0, 32768, 65535, null", false},
    {"uint32", "uint32", "0, 2147483648, 4294967295, null", false},
    {"uint64", "uint64", "0, 9223372036854775808, 18446744073709551615, null", false},
    {"float", "float", R"(0.1, -0.0, 0.0, 1e-45, 3.4028235e38, "NaN", "Infinity", "-Infinity", null)", true},
    {"double", "double", R"(0.1, -0.0, 0.0, 5e-324, 1.7976931348623157e308, "NaN", "Infinity", "-Infinity", null)",
     true},
    {"decimal9", "decimal(9,2)", R"("-9999999.99", "-0.01", "0.00", "12.30", "9999999.99", null)", true},
    {"decimal18", "decimal(18,0)", R"("-999999999999999999", "0", "999999999999999999", null)", true},
    {"decimal38", "decimal(38,10)",
     R"("-9999999999999999999999999999.9999999999", "-0.0000000001", "9999999999999999999999999999.9999999999", null)",
     true},
    {"string", "string", R"("", " ", "a\u0000b", "line\nbreak \"quoted\"", "é", "日本語", "🦆", "null", null)",
     true},
    {"binary", "binary", R"("", "AA==", "/w==", "gID//gA=", null)", true},
    {"fixed-binary", "fixed_binary(3)", R"("AAAA", "////", "AQID", null)", false},
    {"uuid", "uuid", R"("00000000-0000-0000-0000-000000000000", "f23e4567-e89b-12d3-a456-426614174000", null)", false},
    {"date", "date", R"("0001-01-01", "1582-10-10", "1969-12-31", "2024-02-29", "9999-12-31", null)", true},
    {"time-millis", "time(3)", R"("00:00:00.000", "23:59:59.999", null)", false},
    {"time-micros", "time", R"("00:00:00.000001", "23:59:59.999999", null)", false},
    {"timestamp-millis", "timestamp(3)", R"("1969-12-31T23:59:59.999Z", "2024-01-31T08:15:00.250Z", null)", false},
    {"timestamp-micros", "timestamp",
     R"("0001-01-01T00:00:00.000000Z", "1969-12-31T23:59:59.999999Z", "9999-12-31T23:59:59.999999Z", null)", true},
    {"timestamp-nanos", "timestamp(9)", R"("1969-12-31T23:59:59.999999999Z", "2262-04-11T23:47:16.000000001Z", null)",
     false},
    {"timestamp-ntz", "timestamp_ntz", R"("1969-12-31T23:59:59.999999", "2024-03-31T02:30:00.000000", null)", false},
    {"list", "array<int>", "null, [], [null], [1, null, 3]", true},
    {"list-of-lists", "array<array<string>>", R"(null, [], [null], [[]], [[null]], [["a"], [], null, ["b", "c"]])",
     true},
    {"struct", "struct<a: int, b: struct<c: string>>",
     R"(null, {"a": null, "b": null}, {"a": 1, "b": {"c": null}}, {"a": 2, "b": {"c": "x"}})", true},
    {"list-of-structs", "array<struct<a: int, b: array<int>>>",
     R"(null, [null], [{"a": null, "b": null}], [{"a": 1, "b": []}, {"a": 2, "b": [3, null]}])", true},
    {"map", "map<string, int>", R"(null, {}, {"": null}, {"b": 2, "a": 1})", true},
    {"map-with-int-keys", "map<int, array<string>>",
     R"(null, [], [{"key": -1, "value": null}, {"key": 2, "value": ["a", null]}])", true},
};

inline constexpr std::string_view variant_values =
    R"(true, -129, 9007199254740993, "é", [], {}, [1, null, ["x"]], {"b": {"c": false}, "a": null}, null)";

}  // namespace lakekit::conformance
