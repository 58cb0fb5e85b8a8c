// The bodies of scan/.
#pragma once
