// <windows.h> for lakekit's own programs, without the macros that would harm the files compiled together with them.
#pragma once

#ifdef _WIN32

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define NOGDI
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#undef far
#undef near
#undef FAR
#undef NEAR
#define FAR
#define NEAR

#endif
