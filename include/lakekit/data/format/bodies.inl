// The bodies of data/format/.
#pragma once
