// The bodies of text/.
#pragma once
