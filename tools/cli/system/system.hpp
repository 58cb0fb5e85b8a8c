// What the command asks of the operating system beyond the library's storage. A file beside this answers for each.
#pragma once

#include <atomic>
#include <cstdio>
#include <string>

#include "lakekit/api/text/input.hpp"

namespace lakekit::cli {

enum StandardStream : int { standard_input = 0, standard_output = 1, standard_error = 2 };

/// Makes the standard streams carry bytes as they are, and a write that fails give an error and no signal.
void prepare_process();
/// From now on a request to end the process, such as Ctrl-C, sets the flag instead.
const std::atomic<bool>* catch_stop_requests();
/// From now on, a mapped file that cannot be read ends the process with a message and exit code 1.
void explain_lost_mappings();
bool is_terminal(StandardStream stream);

/// True for a device or a named pipe, such as /dev/stdout, which must be written to and not replaced.
bool is_output_stream(const std::string& path);
/// A descriptor, or -1 and `errno`.
int open_output_stream(const std::string& path);
void close_output_stream(int descriptor);
/// Gives 0 or an `errno` value: `EPIPE` if the reader has gone, which it finds out even with no bytes to write.
int write_fully(int descriptor, Bytes bytes);

/// An empty file, for bytes as they are; or null and `errno`.
std::FILE* create_file(const std::string& path);
/// True if `path` is a regular file, and `other`, which may be `-`, is the same one.
bool is_same_file(const std::string& path, const std::string& other);
/// Starts a file that is to replace the local file `path`, with its permissions where the system has those.
Result<std::unique_ptr<WritableFile>> create_in_place_of(Storage& storage, const std::string& path);

/// Converts from an encoding that the system knows.
Result<TextDecoder> system_decoder(const std::string& encoding);

}  // namespace lakekit::cli
