// The bodies of table/optimize/.
#pragma once
