// The bodies of hudi/.
#pragma once
