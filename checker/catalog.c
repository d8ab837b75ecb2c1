#include "tpt/checker/catalog.h"

#include <string.h>

#include "tpt/base/strings.h"

static const TptOperatorType operator_types[] = {
    {"DATACONNECTOR PRODUCER", TPT_PRODUCER, TPT_OPERATOR_FILE_READER},
    {"DATACONNECTOR CONSUMER", TPT_CONSUMER, TPT_OPERATOR_FILE_WRITER},
    {"DDL", TPT_STANDALONE, TPT_OPERATOR_DDL},
    {"EXPORT", TPT_PRODUCER, TPT_OPERATOR_EXPORT},
    {"LOAD", TPT_CONSUMER, TPT_OPERATOR_LOAD},
    {"STREAM", TPT_CONSUMER, TPT_OPERATOR_STREAM},
    {"FASTEXPORT OUTMOD", TPT_CONSUMER, TPT_OPERATOR_UNSUPPORTED},
    {"FASTLOAD INMOD", TPT_PRODUCER, TPT_OPERATOR_UNSUPPORTED},
    {"INSERTER", TPT_CONSUMER, TPT_OPERATOR_UNSUPPORTED},
    {"MULTILOAD INMOD", TPT_PRODUCER, TPT_OPERATOR_UNSUPPORTED},
    {"MULTILOAD INMOD FILTER", TPT_FILTER, TPT_OPERATOR_UNSUPPORTED},
    {"ODBC", TPT_PRODUCER, TPT_OPERATOR_UNSUPPORTED},
    {"OS COMMAND", TPT_STANDALONE, TPT_OPERATOR_UNSUPPORTED},
    {"SCHEMAMAPPER", TPT_CONSUMER, TPT_OPERATOR_UNSUPPORTED},
    {"SELECTOR", TPT_PRODUCER, TPT_OPERATOR_UNSUPPORTED},
    {"UPDATE", TPT_CONSUMER, TPT_OPERATOR_UNSUPPORTED},
    {"UPDATE STANDALONE", TPT_STANDALONE, TPT_OPERATOR_UNSUPPORTED},
    {"PRODUCER", TPT_PRODUCER, TPT_OPERATOR_UNSUPPORTED, true},
    {"CONSUMER", TPT_CONSUMER, TPT_OPERATOR_UNSUPPORTED, true},
    {"FILTER", TPT_FILTER, TPT_OPERATOR_UNSUPPORTED, true},
    {"STANDALONE", TPT_STANDALONE, TPT_OPERATOR_UNSUPPORTED, true},
};

enum {
    READER = 1 << TPT_OPERATOR_FILE_READER,
    WRITER = 1 << TPT_OPERATOR_FILE_WRITER,
    DDL = 1 << TPT_OPERATOR_DDL,
    EXPORT = 1 << TPT_OPERATOR_EXPORT,
    LOAD = 1 << TPT_OPERATOR_LOAD,
    STREAM = 1 << TPT_OPERATOR_STREAM,
    FILES = READER | WRITER,
    LOADERS = LOAD | STREAM,
    BULK = EXPORT | LOADERS,
    DATABASE = DDL | BULK,
    ALL = FILES | DATABASE,
};

#define TEXT TPT_ATTRIBUTE_TEXT
#define TEXTS TPT_ATTRIBUTE_TEXTS
#define INTEGER TPT_ATTRIBUTE_INTEGER
#define FLAG TPT_ATTRIBUTE_FLAG
#define CHOICE TPT_ATTRIBUTE_CHOICE
#define TOLERANCE "No|Yes|YesWithoutLog"

const TptAttributeSpec tpt_attribute_specs[] = {
    {"PrivateLogName", ALL, TEXT},
    {"TraceLevel", ALL, TEXTS, TPT_NO_EFFECT},
    {"NotifyLevel|NotifyString|NotifyExitIsDLL", ALL, TEXT, TPT_NO_EFFECT},
    {"NotifyExit", ALL, TEXT, TPT_NO_EFFECT},
    {"NotifyMethod", ALL, TEXT, TPT_UNSUPPORTED, "None"},
    {"DateForm", ALL, CHOICE, TPT_OPTIONAL, "integerDate", "integerDate|ansiDate"},

    {"TdpId", DATABASE, TEXT},
    {"UserName", DATABASE, TEXT},
    {"UserPassword", DATABASE, TEXT},
    {"WorkingDatabase", DATABASE, TEXT},
    {"DataEncryption", DATABASE, CHOICE, TPT_OPTIONAL, "Off", "Off|On"},
    {"SqlDialect", DATABASE, CHOICE, TPT_OPTIONAL, "Teradata", "Teradata|PostgreSQL"},
    {"AccountId|LogonMech|LogonMechData|ConnectString|QueryBandSessInfo|LogSQL|UnicodePassThrough|"
     "TreatDBSRestartAsFatal|ReplicationOverride|TASMFASTFAIL",
     DATABASE, TEXT, TPT_NO_EFFECT},
    {"TransformGroup", DATABASE, TEXTS, TPT_NO_EFFECT},
    {"RoleName", DATABASE, TEXTS, TPT_UNSUPPORTED},
    {"TimeZoneSessInfo", DATABASE, TEXT, TPT_UNSUPPORTED},
    {"MaxSessions", BULK, INTEGER, TPT_OPTIONAL, "8", .minimum = 1},
    {"MinSessions", BULK, INTEGER, TPT_OPTIONAL, "1", .minimum = 1},
    {"TenacityHours|TenacitySleep", BULK, INTEGER, TPT_NO_EFFECT},

    {"ErrorList", DDL, TEXTS},
    {"RestartAtFirstDMLGroup|SPLOPT", DDL, TEXT, TPT_NO_EFFECT},
    {"SQLCmdFileName", DDL, TEXT},

    {"SelectStmt", EXPORT, TEXT, TPT_REQUIRED},
    {"MaxDecimalDigits|BlockSize", EXPORT, INTEGER, TPT_NO_EFFECT},
    {"IgnoreMaxDecimalDigits|SpoolMode|DiscardLargeRow", EXPORT, TEXT, TPT_NO_EFFECT},
    {"OutLimit", EXPORT, INTEGER, TPT_UNSUPPORTED, "0"},

    {"TargetTable", LOAD, TEXT, TPT_REQUIRED},
    {"TargetTable", STREAM, TEXTS, TPT_NO_EFFECT},
    {"ErrorTable1", LOAD, TEXT},
    {"ErrorTable2", LOAD, TEXT},
    {"ErrorTable", STREAM, TEXT},
    {"ErrorLimit", LOADERS | READER, INTEGER, TPT_OPTIONAL, "0"},
    {"DropErrorTable", LOADERS, FLAG, TPT_OPTIONAL, "Yes"},
    {"LogTable|DropLogTable|CheckpointRowCount", LOADERS, TEXT, TPT_NO_EFFECT},
    {"BufferSize", LOAD, INTEGER, TPT_NO_EFFECT},
    {"PauseAcq", LOAD, FLAG, TPT_UNSUPPORTED, "No"},
    {"WildcardInsert", LOAD, FLAG, TPT_UNSUPPORTED, "No"},
    {"AppendErrorTable|QueueErrorTable|PackMaximum|Robust|ArraySupport|MacroDatabase|DropMacro|"
     "MacroCharSet|OperatorCommandID",
     STREAM, TEXT, TPT_NO_EFFECT},
    {"Pack|Buffers|Periodicity", STREAM, INTEGER, TPT_NO_EFFECT},
    {"Rate", STREAM, INTEGER, TPT_UNSUPPORTED, "0"},

    {"FileName", FILES, TEXT, TPT_REQUIRED},
    {"DirectoryPath", FILES, TEXT},
    {"Format", FILES, CHOICE, TPT_REQUIRED, NULL,
     "Delimited|Text|Binary|Binary4|Formatted|Formatted4|Unformatted"},
    {"OpenMode", READER, CHOICE, TPT_OPTIONAL, "Read", "Read"},
    {"OpenMode", WRITER, CHOICE, TPT_OPTIONAL, "Write", "Write|WriteAppend"},
    {"IndicatorMode", FILES, FLAG, TPT_OPTIONAL, "No"},
    {"TextDelimiter", FILES, TEXT, TPT_OPTIONAL, "|"},
    {"TextDelimiterHEX", FILES, TEXT},
    {"EscapeTextDelimiter", FILES, TEXT},
    {"QuotedData", FILES, CHOICE, TPT_OPTIONAL, "No", "No|Yes|Optional"},
    {"OpenQuoteMark", FILES, TEXT, TPT_OPTIONAL, "\""},
    {"CloseQuoteMark", FILES, TEXT},
    {"EscapeQuoteDelimiter", FILES, TEXT},
    {"AcceptExcessColumns", READER, CHOICE, TPT_OPTIONAL, "No", TOLERANCE},
    {"AcceptMissingColumns", READER, CHOICE, TPT_OPTIONAL, "No", TOLERANCE},
    {"TruncateColumnData", READER, CHOICE, TPT_OPTIONAL, "No", TOLERANCE},
    {"NullColumns", READER, FLAG, TPT_OPTIONAL, "Yes"},
    {"TrimColumns", READER, CHOICE, TPT_OPTIONAL, "None", "None|Leading|Trailing|Both"},
    {"TrimChar", READER, TEXT, TPT_OPTIONAL, " "},
    {"SkipRows", READER, INTEGER, TPT_OPTIONAL, "0"},
    {"SkipRowsEveryFile", READER, FLAG, TPT_OPTIONAL, "No"},
    {"RecordErrorFileName|RowErrFileName", READER, TEXT},
    {"RecordErrorVerbosity|MultipleReaders|EnableScan|ArchiveFatal|VigilSortField", READER, TEXT,
     TPT_NO_EFFECT},
    {"AppendDelimiter", WRITER, FLAG, TPT_OPTIONAL, "No"},
    {"IOBufferSize|RecordsPerBuffer|MaxColumnsPerRow|Timeout|NamedPipeTimeOut|BlockSize|BufferSize|"
     "VigilWaitTime|VigilMaxFiles|RetentionPeriod|SecondarySpace|UnitCount|VolumeCount",
     FILES, INTEGER, TPT_NO_EFFECT},
    {"ExpirationDate|PrimarySpace|RecordFormat|RecordLength|SpaceUnit|UnitType|VolSerNumber", FILES,
     TEXT, TPT_NO_EFFECT},
    {"AccessModuleName|AccessModuleInitStr", FILES, TEXT, TPT_UNSUPPORTED},
    {"RowsPerInstance|VigilElapsedTime", FILES, INTEGER, TPT_UNSUPPORTED, "0"},
    {"FileList", READER, FLAG, TPT_UNSUPPORTED, "No"},
    {"ArchiveDirectoryPath|VigilStartTime|VigilStopTime|VigilNoticeFileName|ValidUTF8|"
     "ReplacementUTF8Char",
     READER, TEXT, TPT_UNSUPPORTED},
    {"WriteBOM|AddHeaderRow", WRITER, FLAG, TPT_UNSUPPORTED, "No"},
    {"FileSizeMax", WRITER, TEXT, TPT_UNSUPPORTED},
    {NULL},
};

const TptOperatorType *tpt_operator_type_find(const char *name, const char **nearest)
{
    TptSpelling spelling = {.typed = name};

    for (size_t i = 0; i < G_N_ELEMENTS(operator_types); i++) {
        if (tpt_same_name(operator_types[i].name, name))
            return &operator_types[i];
        tpt_spelling_consider(&spelling, operator_types[i].name);
    }
    *nearest = spelling.nearest;
    return NULL;
}

const TptAttributeSpec *tpt_attribute_find(TptOperatorKind kind, const char *name)
{
    for (const TptAttributeSpec *spec = tpt_attribute_specs; spec->names != NULL; spec++) {
        if (tpt_attribute_applies(spec, kind) && tpt_choice_index(spec->names, name) >= 0)
            return spec;
    }
    return NULL;
}

int tpt_attribute_choice_of(const TptAttributeSpec *spec, const char *value)
{
    int letter = tpt_choice_index("N|Y", value);

    if (letter >= 0)
        value = letter == 1 ? "Yes" : "No";
    return tpt_choice_index(spec->kind == TPT_ATTRIBUTE_FLAG ? "No|Yes" : spec->choices, value);
}
