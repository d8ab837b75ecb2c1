#pragma once

#include "tpt/runtime/operator.h"

extern const TptOperatorClass tpt_file_reader_class;
extern const TptOperatorClass tpt_file_writer_class;
extern const TptOperatorClass tpt_ddl_class;
extern const TptOperatorClass tpt_export_class;
extern const TptOperatorClass tpt_selector_class;
extern const TptOperatorClass tpt_load_class;
extern const TptOperatorClass tpt_stream_class;
