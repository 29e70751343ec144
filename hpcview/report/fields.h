// The keys of JSON and the columns of CSV that all views share. docs/report.md specifies them, and
// scripts rely on them: add new ones at the end, and never rename, reorder or remove one.
#pragma once

#include "hpcview/report/records.h"
#include "hpcview/report/subject.h"

namespace culprit::report {

// What the report as a whole is about.
Record subject_fields(const Subject& subject);

Record row_fields(Subject& subject, const query::Row& row, const query::Position& position);

// The keys of a row, with every value unknown.
Record blank_row_fields();

}  // namespace culprit::report
