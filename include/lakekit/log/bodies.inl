// The bodies of log/.
#pragma once
