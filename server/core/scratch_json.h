// Parsing a call makes a dozen small JSON values that live for a microsecond. Between these two
// functions jansson takes its memory from one block, which the next call uses again.
#pragma once

void scratch_json_begin(void);
// Every value made since scratch_json_begin must have been released.
void scratch_json_end(void);
