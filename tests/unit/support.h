/* cmocka, and a seeded generator for the property tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tpt/base/arena.h"

typedef struct {
    TptArena *arena;
    GRand *random;
} Fixture;

static inline int make_fixture(void **state)
{
    TptArena *arena = tpt_arena_new();

    *state = TPT_BOX(arena, Fixture, arena, g_rand_new_with_seed(1));
    return 0;
}

static inline int free_fixture(void **state)
{
    g_rand_free(((Fixture *)*state)->random);
    tpt_arena_free(((Fixture *)*state)->arena);
    return 0;
}

#define FIXTURE_TEST(function) cmocka_unit_test_setup_teardown(function, make_fixture, free_fixture)

static inline size_t random_below(const Fixture *fixture, size_t end)
{
    return (size_t)g_rand_int_range(fixture->random, 0, (gint32)end);
}

/* Up to `longest` characters, drawn from the alphabet. */
static inline char *random_text(const Fixture *fixture, const char *alphabet, size_t longest)
{
    size_t length = random_below(fixture, longest + 1);
    char *text = tpt_arena_alloc(fixture->arena, length + 1);

    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[random_below(fixture, strlen(alphabet))];
    return text;
}
