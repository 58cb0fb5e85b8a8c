// The bodies of data/cast/.
#pragma once
