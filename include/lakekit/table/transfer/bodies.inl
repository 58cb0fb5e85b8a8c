// The bodies of table/transfer/.
#pragma once
