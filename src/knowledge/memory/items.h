/* Memories and notes, together called items. Each is a Markdown file, which is the truth, and a row
 * of `items`. To change one: find or open it, change its members, and save it.
 *
 * A file is written at once and whole, whatever becomes of the transaction. After a rollback the
 * index follows when the file is next read or the watch reports it. All texts are in the arena.
 * `by` is the session to which the event log credits a change, and may be NULL. */
#ifndef TMA1_KNOWLEDGE_MEMORY_ITEMS_H
#define TMA1_KNOWLEDGE_MEMORY_ITEMS_H

#include "../visit.h"

/* A note with the tag "plan:<slug>" is part of that plan. */
#define PLAN_TAG "plan:"
/* How much of an id may stand for it. */
#define ID_PREFIX_MIN 8

#define NOTE_KIND "note"
#define DESCRIPTION_MAX_CHARS 150
/* Of tags, and of files. An item with more is refused. */
#define ITEM_LIST_MAX 100

/* The kinds of memory, then NOTE_KIND, then NULL. */
extern const char *const item_kinds[];

/* A text that is not set is empty. */
struct item {
    struct str id;
    struct str project;
    struct str kind;
    struct str name; /* the file's stem */
    struct str title;
    struct str description; /* as written; the index holds one line of it, or of the body */
    struct str body;        /* with no white space at its end */
    struct text_list tags;
    bool favorite;

    struct str created;
    struct str updated;
    struct str valid_from;
    struct str invalid_at;
    struct str superseded_by; /* an id */
    struct str source_session;
    struct str model;
    struct str source_url;

    /* Set these with cited.h. */
    struct text_list files;
    struct text_list hashes; /* one for each of `files` */
    struct str commit;
    struct str verified;

    struct str other_keys;   /* front matter that is not ours, as it was written */
    struct str content_hash; /* of the file as read or saved; empty for a new item */
};

bool item_is_note(const struct item *item);
/* "active", "archived" or "superseded". */
const char *item_state(const struct item *item);

/* Reads the item that `ref` means: an id, a name in `project` and then a global one (a memory
 * before a note), "<project>/<name>", or 8 or more characters that start just one id. The code is
 * ENOENT when there is none, and EINVAL when its file does not parse. */
int item_find(struct corpus *corpus, struct str project, struct str ref, struct item *item,
              struct error *err);
/* Reads the note or memory of just that project and name, or starts a new one of `kind`. */
int item_open(struct corpus *corpus, struct str project, struct str name, struct str kind,
              struct item *item, struct error *err);

/* Writes and indexes it, and logs `event`, such as "written" or "edited". Set `updated` first
 * where the content has changed. The code is EBUSY when the file has changed since it was read. */
int item_save(struct corpus *corpus, const struct visit *by, struct item *item, const char *event,
              struct error *err);

/* Adds a copy of `text`, unless that is empty or there already, or the list is over the limit. */
void text_list_add(struct arena *arena, struct text_list *list, struct str text);

/* These only change the item in hand. */
bool item_has_tag(const struct item *item, struct str tag);
void item_add_tag(struct corpus *corpus, struct item *item, struct str tag);
void item_remove_tag(struct corpus *corpus, struct item *item, struct str tag);
/* Leaves `<prefix><value>` as its only tag with that prefix, or none for an empty value. */
void item_set_tag(struct corpus *corpus, struct item *item, const char *prefix, struct str value);
/* What follows the prefix in its first such tag, or empty. */
struct str item_tag_value(const struct item *item, const char *prefix);

/* Refuses what item_supersede would. */
int item_check_supersede(const struct item *item, const struct item *replacement,
                         struct error *err);

/* These save it too. The first three are for memories, and refuse one in another state. */
int item_archive(struct corpus *corpus, const struct visit *by, struct item *item,
                 struct error *err);
int item_supersede(struct corpus *corpus, const struct visit *by, struct item *item,
                   const struct item *replacement, struct error *err);
/* Makes an archived or superseded memory active again, and takes its tombstone off. */
int item_restore(struct corpus *corpus, const struct visit *by, struct item *item,
                 struct error *err);
int item_move(struct corpus *corpus, const struct visit *by, struct item *item, struct str project,
              struct error *err);
int item_delete(struct corpus *corpus, const struct visit *by, const struct item *item,
                struct error *err);

#endif
