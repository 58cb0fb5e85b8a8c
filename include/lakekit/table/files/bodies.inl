// The bodies of table/files/.
#pragma once
