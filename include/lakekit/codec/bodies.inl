// The bodies of codec/.
#pragma once
