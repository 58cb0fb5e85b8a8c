// The bodies of table/.
#pragma once
