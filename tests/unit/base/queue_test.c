#include "tpt/base/queue.h"

#include <pthread.h>

#include "tests/unit/support.h"

enum { ITEMS = 20000, PRODUCERS = 3 };

/* Returns the queue if it was cancelled, otherwise NULL. */
static void *produce(void *queue)
{
    for (int i = 1; i <= ITEMS; i++) {
        if (!tpt_queue_push(queue, g_memdup2(&i, sizeof i), 1, NULL))
            return queue;
    }
    tpt_queue_finish(queue);
    return NULL;
}

static void every_item_arrives_once(void **state)
{
    TptQueue *queue = tpt_queue_new(8, PRODUCERS, g_free);
    pthread_t threads[PRODUCERS];
    int64_t sum = 0;
    void *item;

    (void)state;
    for (int i = 0; i < PRODUCERS; i++)
        pthread_create(&threads[i], NULL, produce, queue);
    while (tpt_queue_pop(queue, &item, NULL) && item != NULL) {
        sum += *(int *)item;
        g_free(item);
    }
    for (int i = 0; i < PRODUCERS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(sum, (int64_t)PRODUCERS * ITEMS * (ITEMS + 1) / 2);
    tpt_queue_free(queue);
}

static void cancelling_frees_a_blocked_producer(void **state)
{
    TptQueue *queue = tpt_queue_new(2, 1, g_free);
    pthread_t thread;
    void *outcome;

    (void)state;
    assert_false(tpt_queue_wait(queue, 1));
    pthread_create(&thread, NULL, produce, queue);
    assert_true(tpt_queue_wait(queue, 10000));
    tpt_queue_cancel(queue);
    pthread_join(thread, &outcome);
    assert_non_null(outcome);
    assert_false(tpt_queue_pop(queue, &outcome, NULL));
    tpt_queue_free(queue);
}

int main(void)
{
    const struct CMUnitTest queue[] = {
        cmocka_unit_test(every_item_arrives_once),
        cmocka_unit_test(cancelling_frees_a_blocked_producer),
    };

    return cmocka_run_group_tests(queue, NULL, NULL);
}
