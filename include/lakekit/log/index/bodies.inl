// The bodies of log/index/.
#pragma once
