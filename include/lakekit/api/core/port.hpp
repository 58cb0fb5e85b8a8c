// What a program supplies in place of an operating system, when it is built with `LAKEKIT_WITH_OS=0`.
//
// lakekit declares these functions and the program defines them. Other builds never call them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "lakekit/api/core/units.hpp"

namespace lakekit {

class Storage;

namespace port {

/// The time of day. It dates commits and decides what has expired.
Timestamp now();
/// Waits, between the tries of a commit for example.
void sleep(Duration duration);
/// Fills `bytes` at random. Files are named from them, so they must not repeat after a restart, or on another device.
void fill_random(std::span<uint8_t> bytes);
/// What `local_storage()` returns, and so where every plain path leads.
std::shared_ptr<Storage> storage();

}  // namespace port
}  // namespace lakekit
