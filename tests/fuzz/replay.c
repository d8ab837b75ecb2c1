/* Stands in for libFuzzer in an ordinary build: runs a target once on each file of a directory. */
#include "fuzz.h"

int main(int argc, char **argv)
{
    g_autoptr(GDir) directory = argc == 2 ? g_dir_open(argv[1], 0, NULL) : NULL;
    int replayed = 0;

    for (const char *name; directory != NULL && (name = g_dir_read_name(directory)) != NULL;
         replayed++) {
        g_autofree char *path = g_build_filename(argv[1], name, NULL);
        g_autofree char *content = NULL;
        gsize size = 0;

        if (!g_file_get_contents(path, &content, &size, NULL))
            return 1;
        LLVMFuzzerTestOneInput((const uint8_t *)content, size);
    }
    return replayed > 0 ? 0 : 1;
}
