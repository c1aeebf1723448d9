#include "unit.h"

#include "../../src/setup/change.h"
#include "../../src/setup/user_file.h"

#include "tma1/base/fs.h"

#include <errno.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/xattr.h>
#endif

struct home {
    char folder[32];
    struct arena arena;
    struct config config;
    int edits;
};

static const char *at_home(struct home *home, const char *name)
{
    return arena_printf(&home->arena, "%s/%s", home->folder, name).ptr;
}

static const char *put(struct home *home, const char *name, const char *text)
{
    const char *path = at_home(home, name);
    assert_int_equal(fs_make_dirs(arena_copy(&home->arena, path_parent(str_of(path))).ptr, NULL),
                     0);
    assert_int_equal(fs_replace_file(path, str_of(text), NULL), 0);
    return path;
}

static int make_home(void **state)
{
    struct home *home = *state = xcalloc(1, sizeof(*home));
    str_copy(home->folder, sizeof(home->folder), STR("/tmp/tma1-setup-XXXXXX"));
    if (!mkdtemp(home->folder))
        return -1;
    home->config = (struct config){home->folder, (char *)at_home(home, ".tma1"), "", 4000};
    return 0;
}

static int remove_home(void **state)
{
    struct home *home = *state;
    int rc = fs_remove_tree(home->folder);
    arena_release(&home->arena);
    free(home);
    return rc;
}

static void a_write_since_the_read_is_never_replaced(void **state)
{
    struct home *home = *state;
    const char *linked = put(home, "linked", "old");
    assert_int_equal(link(linked, at_home(home, "twin")), 0);
    const char *paths[] = {put(home, "plain", "old"), linked, at_home(home, "new")};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct user_file file;
        struct error err;
        assert_int_equal(user_file_read(&file, paths[i], &err), 0);
        put(home, path_base(str_of(paths[i])).ptr, "new");
        assert_int_equal(user_file_replace(&file, STR("ours"), 0600, &err), -1);
        assert_int_equal(err.code, EAGAIN);
        assert_int_equal(user_file_delete(&file, &err), -1);
        assert_true(fs_file_holds(paths[i], STR("new")));
        user_file_release(&file);
    }
}

static void a_file_emptied_once_more_is_not_the_same(void **state)
{
    const char *path = put(*state, "file", "");
    struct user_file file;
    struct error err;
    assert_int_equal(utimes(path, (const struct timeval[]){{1}, {1}}), 0);
    assert_int_equal(user_file_read(&file, path, &err), 0);
    assert_true(user_file_is_current(&file));
    assert_int_equal(truncate(path, 1), 0);
    assert_int_equal(truncate(path, 0), 0);
    assert_false(user_file_is_current(&file));
    user_file_release(&file);
}

static int append_while_another_writes(const struct change *change, struct buf *text,
                                       struct error *err)
{
    (void)err;
    struct home *home = change->arg;
    if (home->edits++ == 0)
        put(home, "file", "first second");
    buf_add_cstr(text, " ours");
    return 0;
}

static void ignore_step(const struct step *step, void *arg)
{
    (void)step, (void)arg;
}

static void an_edit_is_made_again_on_what_another_wrote(void **state)
{
    struct home *home = *state;
    const struct setup_request request = {.report = ignore_step};
    const struct change change = {put(home, "file", "first"), "", append_while_another_writes,
                                  home};
    struct site site;
    struct error err;
    assert_int_equal(site_open(&site, &home->config, &request, &err), 0);
    assert_int_equal(change_file(&site, &change), STEP_UPDATED);
    assert_true(fs_file_holds(change.path, STR("first second ours")));
    site_close(&site);
}

static void extended_attributes_stay(void **state)
{
#ifdef __linux__
    const char *path = put(*state, "file", "old");
    if (setxattr(path, "user.mark", "mine", 4, 0) < 0)
        skip();
    struct user_file file;
    struct error err;
    char value[8] = "";
    assert_int_equal(user_file_read(&file, path, &err), 0);
    assert_int_equal(user_file_replace(&file, STR("new"), 0600, &err), 0);
    assert_int_equal(getxattr(path, "user.mark", value, sizeof(value)), 4);
    assert_string_equal(value, "mine");
    user_file_release(&file);
#else
    (void)state;
    skip();
#endif
}

static void inspection_names_each_fault(void **state)
{
    struct home *home = *state;
    put(home, ".claude/settings.json",
        "{\"hooks\":{\"SessionStart\":[{\"hooks\":[{\"command\":\"/gone/tma1-hook\"}]}]},"
        "\"env\":{\"OTEL_EXPORTER_OTLP_ENDPOINT\":\"http://localhost:4317\"}}");
    put(home, ".claude.json", "{\"mcpServers\":{\"tma1\":{\"command\":\"/gone/tma1\"}}}");
    put(home, ".claude/skills/tma1/SKILL.md", "older");
    put(home, ".codex/config.toml", "\n[otel\n");
    struct inspection found[SETUP_ADAPTER_COUNT];
    setup_inspect(&home->config, &home->arena, found);

    const struct inspection *claude = &found[0], *codex = &found[1];
    assert_true(claude->found && claude->installed);
    assert_int_equal(claude->hook_count, 1);
    assert_int_equal(claude->hooks.state, WIRING_STALE);
    assert_string_equal(claude->hooks.target, "/gone/tma1-hook");
    assert_int_equal(claude->mcp.state, WIRING_STALE);
    assert_false(claude->hooks.target_exists || claude->mcp.target_exists);
    assert_int_equal(claude->otlp.state, WIRING_FOREIGN);
    assert_string_equal(claude->otlp.target, "http://localhost:4317");
    assert_int_equal(claude->skills.state, WIRING_STALE);

    assert_false(codex->installed);
    assert_int_equal(codex->hooks.state, WIRING_ABSENT);
    assert_int_equal(codex->mcp.state, WIRING_UNREADABLE);
    assert_string_equal(codex->mcp.path, at_home(home, ".codex/config.toml"));
    assert_string_equal(codex->mcp.detail, "line 2: a header is not closed");
    assert_int_equal(found[2].hooks.state, WIRING_UNSUPPORTED);
    assert_int_equal(access(home->config.data_dir, F_OK), -1);
}

int main(void)
{
    unsetenv("CLAUDE_CONFIG_DIR");
    unsetenv("CODEX_HOME");
#define AT_HOME(test) cmocka_unit_test_setup_teardown(test, make_home, remove_home)
    const struct CMUnitTest tests[] = {
        AT_HOME(a_write_since_the_read_is_never_replaced),
        AT_HOME(a_file_emptied_once_more_is_not_the_same),
        AT_HOME(an_edit_is_made_again_on_what_another_wrote),
        AT_HOME(extended_attributes_stay),
        AT_HOME(inspection_names_each_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
