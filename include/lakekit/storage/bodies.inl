// The bodies of storage/.
#pragma once
