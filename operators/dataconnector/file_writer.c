/* DATACONNECTOR CONSUMER. Each instance writes a file of its own. */
#include "connector.h"
#include "operators/classes.h"
#include "tpt/formats/output.h"
#include "tpt/formats/writer.h"

typedef struct {
    TptLayout layout;
    const char *path;
    TptOutput **outputs;
} FileWriter;

static bool open_writer(TptOperator *op, GError **error)
{
    FileWriter *self = op->state;

    self->outputs = TPT_NEW_ARRAY(op->arena, TptOutput *, op->threads);
    self->path = tpt_dataconnector_path(op, "FileName");
    return tpt_dataconnector_open(op, &self->layout, error);
}

/* With several instances, out.csv becomes out-1.csv, out-2.csv and so on. */
static char *instance_path(const TptOperator *op, const char *path, unsigned instance)
{
    const char *dot = strrchr(path, '.');

    if (op->threads == 1)
        return g_strdup(path);
    if (dot == NULL || dot == path || dot[-1] == '/' || strchr(dot, '/') != NULL)
        dot = path + strlen(path);
    return g_strdup_printf("%.*s-%u%s", (int)(dot - path), path, instance + 1, dot);
}

static bool run_writer(TptOperator *op, unsigned instance, GError **error)
{
    FileWriter *self = op->state;
    g_autofree char *path = instance_path(op, self->path, instance);
    g_auto(TptWriter) writer = {.layout = &self->layout};
    bool append = tpt_attribute_choice(op->plan, "OpenMode") == 1;

    tpt_dataconnector_announce_file(op, instance, path);
    self->outputs[instance] = tpt_output_open(path, append, op->job->cancel, error);
    if (self->outputs[instance] == NULL)
        return false;
    for (;;) {
        g_autoptr(TptBatch) batch = NULL;

        if (!tpt_operator_receive(op, &batch, error))
            return false;
        if (batch == NULL)
            return true;
        if (!tpt_writer_format(&writer, batch, error)) {
            g_prefix_error(error, "cannot write \"%s\": ", path);
            return false;
        }
        if (!tpt_output_write(self->outputs[instance], writer.bytes.data, writer.bytes.size, error))
            return false;
    }
}

static bool commit_writer(TptOperator *op, GError **error)
{
    FileWriter *self = op->state;

    for (unsigned i = 0; i < op->threads; i++) {
        if (!tpt_output_commit(self->outputs[i], error))
            return false;
    }
    tpt_dataconnector_say(op, 0, "Total files processed: %u.", op->threads);
    return true;
}

static void close_writer(TptOperator *op)
{
    FileWriter *self = op->state;

    for (unsigned i = 0; i < op->threads; i++)
        tpt_output_free(self->outputs[i]);
}

const TptOperatorClass tpt_file_writer_class = {
    "DataConnector", sizeof(FileWriter), open_writer, run_writer, NULL, commit_writer, close_writer,
};
