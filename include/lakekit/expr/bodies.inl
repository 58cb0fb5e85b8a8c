// The bodies of expr/.
#pragma once
