// The bodies of table/upkeep/.
#pragma once

#include "lakekit/table/upkeep/clock.inl"
#include "lakekit/table/upkeep/diagnosis.inl"
#include "lakekit/table/upkeep/file_check.inl"
#include "lakekit/table/upkeep/hooks.inl"
#include "lakekit/table/upkeep/needed_files.inl"
#include "lakekit/table/upkeep/policy.inl"
#include "lakekit/table/upkeep/policy_commits.inl"
#include "lakekit/table/upkeep/repair.inl"
#include "lakekit/table/upkeep/restore.inl"
#include "lakekit/table/upkeep/sweep_data.inl"
#include "lakekit/table/upkeep/sweep_log.inl"
#include "lakekit/table/upkeep/verify.inl"
