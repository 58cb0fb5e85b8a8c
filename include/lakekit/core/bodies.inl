// The bodies of core/.
#pragma once
