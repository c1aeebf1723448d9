#include "unit.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/config/config.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern char **environ; // NOLINT(readability-redundant-declaration)

static char directory[] = "/tmp/tma1-config-XXXXXX";
static struct config config;
static FILE *log_file;

static int set_up(void **state)
{
    (void)state;
    static char *empty[] = {NULL};
    environ = empty;
    memcpy(directory + sizeof(directory) - 7, "XXXXXX", 7);
    log_file = tmpfile();
    if (!log_file || !mkdtemp(directory) || chdir(directory) < 0)
        return -1;
    log_open(fileno(log_file), LOG_LEVEL_WARN);
    return setenv("HOME", "/home/ada", 1);
}

static int tear_down(void **state)
{
    (void)state;
    config_release(&config);
    unlink("settings.json");
    return fclose(log_file) | rmdir(directory);
}

static void load(void)
{
    struct error err;
    config_release(&config);
    if (config_load(&config, true, &err) < 0)
        fail_msg("%s", err.message);
}

static void load_with(const char *variable, const char *value)
{
    setenv(variable, value, 1);
    load();
}

static void load_settings(const char *text)
{
    assert_int_equal(fs_replace_file("./settings.json", str_of(text), NULL), 0);
    load_with("TMA1_DATA_DIR", directory);
}

static bool was_logged(const char *text)
{
    struct buf log = BUF_INIT;
    fs_read_at(fileno(log_file), 0, 65536, &log);
    bool found = str_contains(buf_str(&log), text);
    buf_release(&log);
    return found;
}

static void defaults(void **state)
{
    (void)state;
    load_with("TMA1_PORT", "");
    assert_string_equal(config.data_dir, "/home/ada/.tma1");
    assert_string_equal(config.host, "127.0.0.1");
    assert_int_equal(config.port, 14318);
    assert_int_equal(config.store_port, 14000);
    assert_int_equal(config.greptime.grpc_port, 14001);
    assert_int_equal(config.greptime.mysql_port, 14002);
    assert_string_equal(config.greptime.version, "v1.2.1");
    assert_int_equal(config.engine, ENGINE_AUTO);
    assert_int_equal(config.log_level, LOG_LEVEL_INFO);
    assert_string_equal(config.data_ttl, "60d");
    assert_int_equal(config.data_ttl_ms, 60 * MS_PER_DAY);
    assert_int_equal(config.query_concurrency, 4);
    assert_int_equal(config.queue_limit_bytes, 1 << 30);
    assert_false(config.store_auth_off);
    assert_false(was_logged("msg"));
}

static void the_data_directory_is_made_absolute(void **state)
{
    (void)state;
    load_with("TMA1_DATA_DIR", "~/a b/");
    assert_string_equal(config.data_dir, "/home/ada/a b");
    load_with("TMA1_DATA_DIR", "~");
    assert_string_equal(config.data_dir, "/home/ada");
    load_with("TMA1_DATA_DIR", "//srv//x/./");
    assert_string_equal(config.data_dir, "/srv/x");
    assert_int_equal(chdir("/usr"), 0);
    load_with("TMA1_DATA_DIR", "./~x");
    assert_string_equal(config.data_dir, "/usr/~x");
    assert_int_equal(chdir(directory), 0);
}

static void numbers(void **state)
{
    (void)state;
    load_with("TMA1_PORT", "0");
    assert_int_equal(config.port, 0);
    load_with("TMA1_PORT", "65536");
    assert_int_equal(config.port, 14318);
    load_with("TMA1_PORT", "80x");
    assert_int_equal(config.port, 14318);
    assert_true(was_logged("TMA1_PORT"));
    load_with("TMA1_QUEUE_LIMIT_MB", "0.25");
    assert_int_equal(config.queue_limit_bytes, 262144);
    load_with("TMA1_QUEUE_LIMIT_MB", "1e300");
    assert_int_equal(config.queue_limit_bytes, 1 << 30);
    load_with("TMA1_QUERY_CONCURRENCY", "0");
    assert_int_equal(config.query_concurrency, 4);
    load_with("TMA1_QUERY_CONCURRENCY", "99");
    assert_int_equal(config.query_concurrency, 32);
}

static void times_to_live(void **state)
{
    (void)state;
    load_with("TMA1_DATA_TTL", "90m");
    assert_int_equal(config.data_ttl_ms, 5400000);
    load_with("TMA1_DATA_TTL", "1M");
    assert_int_equal(config.data_ttl_ms, 2630016000);
    load_with("TMA1_DATA_TTL", "forever");
    assert_int_equal(config.data_ttl_ms, 0);
}

static void an_invalid_variable_is_refused_by_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"TMA1_ENGINE", "postgres"},
        {"TMA1_LOG_LEVEL", "loud"},
        {"TMA1_DATA_TTL", "60"},
        {"TMA1_DATA_TTL", "0d"},
        {"TMA1_DATA_TTL", "-1d"},
        {"TMA1_DATA_TTL", "1d'; DROP"},
        {"TMA1_DATA_TTL", "9999999999999999y"},
        {"TMA1_GREPTIMEDB_AUTH", "no"},
        {"TMA1_GREPTIMEDB_VERSION", "../v1"},
        {"TMA1_GREPTIMEDB_DATABASE", "a-b"},
        {"TMA1_GREPTIMEDB_URL", "db:4000"},
        {"TMA1_GREPTIMEDB_URL", "http://me:secret@db"},
        {"TMA1_GREPTIMEDB_MIRROR", "file:///tmp"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        setenv(cases[i][0], cases[i][1], 1);
        assert_int_equal(config_load(&config, true, &err), -1);
        assert_non_null(strstr(err.message, cases[i][0]));
        assert_null(strstr(err.message, "secret"));
        unsetenv(cases[i][0]);
    }
}

static void a_variable_beats_the_settings_file(void **state)
{
    (void)state;
    load_settings("\xEF\xBB\xBF{\r\n\"log_level\": \"debug\", \"data_ttl\": \"7d\",\r\n"
                  "\"query_concurrency\": 9, \"unknown\": []}\r\n");
    assert_int_equal(config.log_level, LOG_LEVEL_DEBUG);
    assert_int_equal(config.query_concurrency, 9);
    load_with("TMA1_DATA_TTL", "");
    assert_string_equal(config.data_ttl, "7d");
    load_with("TMA1_DATA_TTL", "1y");
    assert_string_equal(config.data_ttl, "1y");
    assert_false(was_logged("msg"));

    config_release(&config);
    assert_int_equal(config_load(&config, false, NULL), 0);
    assert_int_equal(config.query_concurrency, 4);
}

static void a_broken_settings_file_counts_as_empty(void **state)
{
    (void)state;
    load_settings("{\"data_ttl\": \"7d\",");
    assert_string_equal(config.data_ttl, "60d");
    assert_true(was_logged("settings.json"));
}

static void an_invalid_setting_costs_only_itself(void **state)
{
    (void)state;
    load_settings("{\"data_ttl\": 7, \"log_level\": \"error\", \"query_concurrency\": null}");
    assert_string_equal(config.data_ttl, "60d");
    assert_int_equal(config.log_level, LOG_LEVEL_ERROR);
    assert_true(was_logged("data_ttl"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(defaults),
        TEST(the_data_directory_is_made_absolute),
        TEST(numbers),
        TEST(times_to_live),
        TEST(an_invalid_variable_is_refused_by_name),
        TEST(a_variable_beats_the_settings_file),
        TEST(a_broken_settings_file_counts_as_empty),
        TEST(an_invalid_setting_costs_only_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
