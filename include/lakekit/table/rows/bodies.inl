// The bodies of table/rows/.
#pragma once
