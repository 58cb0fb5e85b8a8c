// The bodies of codec/thrift/.
#pragma once
