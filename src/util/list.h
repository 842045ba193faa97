// An intrusive, circular, doubly linked list. Linking never allocates, so it cannot fail.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct link {
  struct link *next;
  struct link *previous;
} link_t;

#define LIST_INIT(list) \
  { &(list), &(list) }
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
// The body may unlink `item`.
#define LIST_FOR_EACH(item, list)                                                     \
  for (link_t * (item) = (list)->next, *item##_next = (item)->next; (item) != (list); \
       (item) = item##_next, item##_next = (item)->next)

static inline void list_init(link_t *list) {
  list->next = list->previous = list;
}

static inline bool list_is_empty(const link_t *list) {
  return list->next == list;
}

static inline void list_prepend(link_t *list, link_t *item) {
  item->next = list->next;
  item->previous = list;
  list->next->previous = item;
  list->next = item;
}

static inline void list_append(link_t *list, link_t *item) {
  list_prepend(list->previous, item);
}

static inline void list_remove(link_t *item) {
  item->previous->next = item->next;
  item->next->previous = item->previous;
  list_init(item);
}

static inline link_t *list_take_first(link_t *list) {
  link_t *item = list->next;
  list->next = item->next;
  item->next->previous = list;
  list_init(item);
  return item;
}

// Moves every item of `source` to the end of `list`.
static inline void list_take_all(link_t *list, link_t *source) {
  if (list_is_empty(source)) return;
  source->next->previous = list->previous;
  list->previous->next = source->next;
  source->previous->next = list;
  list->previous = source->previous;
  list_init(source);
}
