// The bodies of table/optimize/.
#pragma once

#include "lakekit/table/optimize/cluster.inl"
#include "lakekit/table/optimize/curve.inl"
#include "lakekit/table/optimize/optimize.inl"
#include "lakekit/table/optimize/pack.inl"
#include "lakekit/table/optimize/plan.inl"
#include "lakekit/table/optimize/ranks.inl"
#include "lakekit/table/optimize/steps.inl"
