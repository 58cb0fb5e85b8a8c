// The bodies of storage/s3/.
#pragma once
