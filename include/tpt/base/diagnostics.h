/* What is wrong with a script: each finding has a place, a cause and perhaps a hint. */
#pragma once

#include "tpt/base/source.h"

typedef enum { TPT_SEVERITY_NOTE, TPT_SEVERITY_WARNING, TPT_SEVERITY_ERROR } TptSeverity;

typedef struct {
    TptSeverity severity;
    TptSpan span;
    const char *message; /* A lower-case fact. */
    const char *hint;    /* Advice, as a sentence; may be NULL. */
    const char *rule;    /* Its stable name; may be NULL. */
} TptDiagnostic;

/* Start it as {.arena = arena}. */
typedef struct {
    TptArena *arena;
    TptList found; /* TptDiagnostic * */
    size_t errors;
} TptDiagnostics;

TptDiagnostic *tpt_report(TptDiagnostics *diagnostics, TptSeverity severity, TptSpan span,
                          const char *format, ...) G_GNUC_PRINTF(4, 5);
#define tpt_report_error(diagnostics, ...) tpt_report(diagnostics, TPT_SEVERITY_ERROR, __VA_ARGS__)
/* "Did you mean ...?", or NULL if there is no `nearest`. */
const char *tpt_hint_nearest(TptArena *arena, const char *nearest);

const char *tpt_severity_name(TptSeverity severity);
/* In source order, without repeats, and at most 100 of each severity. `left_out` may be NULL. */
TptList tpt_diagnostics_shown(const TptDiagnostics *diagnostics, size_t *left_out);
/* One line, which the caller frees; NULL if there is no error. */
char *tpt_diagnostics_first_error(const TptDiagnostics *diagnostics);
/* Those findings, each with its line and a caret. Passwords are masked. */
char *tpt_diagnostics_render(const TptDiagnostics *diagnostics);
/* "file:line:column". The caller frees it. */
char *tpt_span_describe(TptSpan span);
/* A span's text for a message, in quotes; or "this text" where it might be part of a password. */
const char *tpt_span_quote(TptArena *arena, TptSpan span);
