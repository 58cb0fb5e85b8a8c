// The bodies of data/.
#pragma once
