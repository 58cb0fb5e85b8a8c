// The bodies of table/upkeep/.
#pragma once
